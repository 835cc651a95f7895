// The 3D view of a map, and how it responds to the pointer.
import {Camera} from './map_camera.js';
import {describeCell} from './map_layers.js';
import {drawLoops} from './map_loops.js';
import {drawScaleAndAxes, drawCellMark, drawFloorGrid, drawPin, drawRoute, drawRouteEnds} from './map_overlay.js';
import {Renderer} from './map_renderer.js';
import {Returns} from './map_returns.js';
import {Terrain} from './map_terrain.js';
import {roundStep} from './numbers.js';
import {addStageCanvas, clearedContext, onNextFrame} from './drawing.js';
import {byId, cssColour, showFailure, showNotice, showTooltip} from './widgets.js';

/** @typedef {import('./map_layers.js').Layer} Layer */

const RADIANS_PER_PIXEL = 0.006; // of a drag
const RANGE_HYSTERESIS = 0.3; // the fraction by which the heights in view must change before the colours follow
const MIN_CONTOURS = 8; // over the range of heights
const FADING_UNDER_RETURNS = 0.55;

export class MapView {
    /** @param {MapFacts} about @param {Palette} palette @param {import('./map_tiles.js').Pyramid} pyramid
     * @param {Layer} layer @param {number[][]} route
     * @param {() => void} onRange called when the layer's range of heights changes */
    constructor(about, palette, pyramid, layer, route, onRange) {
        this.about = about;
        this.palette = palette;
        this.layer = layer;
        this.route = route;
        this.onRange = onRange;
        this.showsRoute = true;
        /** @type {number[][]} two points for each loop that was closed */
        this.loopEnds = [];
        /** @type {number[] | null} */
        this.pointer = null;
        /** @type {number[] | null} a point on the route, in the odometry frame */
        this.robot = null;
        /** @type {((ctx: CanvasRenderingContext2D) => void) | null} it takes the place of the route's ends */
        this.drawLiveRobot = null;
        this.heightOffset = 0; // metres to add to the heights of a live map, before they are told
        this.heights = [0, 0];
        this.settled = false; // whether the view has had all its tiles since it was fitted
        this.turning = false;

        this.stage = byId('stage');
        this.floor = addStageCanvas();
        this.renderer = new Renderer(addStageCanvas(), about.pyramid.side, palette);
        this.overlay = addStageCanvas();
        this.camera = new Camera();
        this.redraw = onNextFrame(() => this.draw());
        this.redrawOverlay = onNextFrame(() => this.drawOverlay());
        this.terrain = new Terrain(pyramid, this.renderer, this.redraw);
        this.returns = new Returns(about, this.renderer.gl, this.redraw);
        this.renderer.canvas.addEventListener('webglcontextlost', () => showFailure('WebGL stopped; load it again'));
        new ResizeObserver(this.redraw).observe(this.stage);
    }

    /** Shows the whole map.
     * @param {number} heading @param {number} pitch */
    async fit(heading, pitch) {
        const points = await this.terrain.outline();
        if (points.length) this.lookAt(points, heading, pitch);
    }

    /** @param {number[][]} points @param {number} heading @param {number} pitch */
    lookAt(points, heading, pitch) {
        const {camera} = this;
        camera.size = [this.stage.clientWidth, this.stage.clientHeight];
        camera.turnTo(heading, pitch);
        camera.fit(points);
        this.settled = false;
        this.redraw();
    }

    /** @param {number} metres */
    setHeightOffset(metres) {
        if (metres === this.heightOffset) return;
        this.heightOffset = metres;
        this.onRange();
    }

    /** @param {number[]} pixel */
    pick(pixel) {
        return this.renderer.pick(this.terrain.shown, this.camera, this.layer, pixel);
    }

    /** @param {number} dx @param {number} dy @param {boolean} pans */
    drag(dx, dy, pans) {
        const {camera} = this;
        const middle = pans || this.turning ? null : this.pick(camera.size.map(size => size / 2));
        // An orbit turns about the ground in the middle of the screen.
        if (middle) camera.focusAtDepthOf(this.terrain.pointOf(middle));
        if (pans) camera.pan(dx, dy);
        else camera.turnTo(camera.heading - RADIANS_PER_PIXEL * dx, camera.pitch + RADIANS_PER_PIXEL * dy);
        this.turning = !pans;
        this.redraw();
    }

    /** @param {number} factor @param {number[]} pixel */
    zoom(factor, pixel) {
        const {camera} = this;
        const hit = this.pick(pixel);
        if (hit) camera.focusAtDepthOf(this.terrain.pointOf(hit));
        camera.zoom(factor, hit ? camera.pointAtFocusDepth(pixel) : camera.groundPoint(pixel) || camera.focus);
        this.turning = false;
        this.redraw();
    }

    /** @param {number[] | null} pixel */
    hover(pixel) {
        this.pointer = pixel;
        this.redrawOverlay();
    }

    /** Fits the colours to the heights in view. Small changes are ignored, so that the colours do not flicker. */
    updateHeightRange() {
        const [low, high] = this.terrain.heightRange();
        const [oldLow, oldHigh] = this.heights;
        const changed = Math.abs(low - oldLow) + Math.abs(high - oldHigh) > RANGE_HYSTERESIS * (high - low);
        if (changed || !this.settled) this.heights = [low || 0, high || 1];
        if (!this.terrain.loads) this.settled = true;
        if (this.layer.plane !== 'elevation' || this.layer.range === this.heights) return;
        this.layer.range = this.heights;
        this.layer.contour = roundStep((this.heights[1] - this.heights[0]) / MIN_CONTOURS);
        this.onRange();
    }

    draw() {
        const {camera, terrain, stage} = this;
        camera.size = [stage.clientWidth, stage.clientHeight];
        terrain.choose(camera);
        this.updateHeightRange();
        drawFloorGrid(clearedContext(this.floor), camera, this.about.pyramid.origin, this.heights[0]);
        this.renderer.draw(terrain.shown, camera, this.layer, this.returns.areShown ? FADING_UNDER_RETURNS : 0);
        if (this.returns.areShown) this.returns.draw(camera);
        this.drawOverlay();
        stage.setAttribute('aria-busy', String(terrain.loads > 0));
        showNotice(terrain.loads && document.readyState === 'loading' ? 'Loading detail…' : '');
    }

    /** The cell under a pixel. An unknown cell has no height, so it is looked for at the height of the focus.
     * @param {number[]} pixel */
    cellUnder(pixel) {
        const drawn = this.pick(pixel);
        if (drawn) return drawn;
        const point = this.camera.groundPoint(pixel);
        const hit = point && this.terrain.cellAt(point);
        return hit && Number.isNaN(hit.patch.heights[hit.cell]) ? hit : null;
    }

    drawOverlay() {
        const {camera, terrain, palette, route, pointer} = this;
        const ctx = clearedContext(this.overlay);
        if (this.showsRoute && route.length) drawRoute(ctx, camera, route, palette);
        if (this.showsRoute) drawLoops(ctx, camera, this.loopEnds);
        if (this.drawLiveRobot) this.drawLiveRobot(ctx);
        else if (this.showsRoute && route.length) drawRouteEnds(ctx, camera, route, palette);
        if (this.robot && route.length) {
            const [x, y] = this.robot.map((value, axis) => value - this.about.pyramid.origin[axis]);
            const gap = (/** @type {number[]} */ point) => Math.hypot(point[0] - x, point[1] - y);
            const nearest = route.reduce((best, point) => gap(point) < gap(best) ? point : best);
            drawPin(ctx, camera.project([x, y, nearest[2]]), cssColour(palette.ink), 'white');
        }
        drawScaleAndAxes(ctx, camera, palette.ink);
        const hit = pointer && this.cellUnder(pointer);
        if (hit) drawCellMark(ctx, camera, terrain.pointOf(hit), terrain.pyramid.cellSize(hit.patch.tile.level));
        showTooltip(hit && describeCell(this.about, hit.patch.tile, hit.cell, this.heightOffset), pointer || undefined);
    }
}
