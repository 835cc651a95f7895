// The stage of a map's report: the terrain in 3D, and what the pointer does to it.
import {Camera} from './map_camera.js';
import {describeCell} from './map_layers.js';
import {drawBearings, drawCellMark, drawFloor, drawPin, drawRoute} from './map_marks.js';
import {Painter} from './map_painter.js';
import {Terrain} from './map_terrain.js';
import {roundStep} from './numbers.js';
import {addStageCanvas, freshPen, onNextFrame} from './pen.js';
import {byId, css, showFailure, showNotice, showTip} from './widgets.js';

/** @typedef {import('./map_layers.js').Layer} Layer */

const TURN_A_PIXEL = 0.006; // radians

export class MapView {
    /** @param {MapFacts} about @param {Palette} palette @param {Layer} layer @param {number[][]} route
     * @param {() => void} onRange called when the layer's colours have been spread over other heights */
    constructor(about, palette, layer, route, onRange) {
        this.about = about;
        this.palette = palette;
        this.layer = layer;
        this.route = route;
        this.onRange = onRange;
        this.showsRoute = true;
        /** @type {number[] | null} */
        this.pointer = null;
        /** @type {number[] | null} a place on the route, in the odometry frame */
        this.robot = null;
        this.heights = [0, 0];
        this.settled = false; // whether the view has had all its tiles since it was fitted
        this.turning = false;

        this.stage = byId('stage');
        this.floor = addStageCanvas();
        this.painter = new Painter(addStageCanvas(), about.pyramid.side, palette);
        this.marks = addStageCanvas();
        this.camera = new Camera();
        this.redraw = onNextFrame(() => this.draw());
        this.redrawMarks = onNextFrame(() => this.drawMarks());
        this.terrain = new Terrain(about.pyramid, this.painter, this.redraw);
        this.painter.canvas.addEventListener('webglcontextlost', () => showFailure('WebGL stopped; load it again'));
        new ResizeObserver(this.redraw).observe(this.stage);
    }

    /** Shows the whole map.
     * @param {number} heading @param {number} pitch */
    async fit(heading, pitch) {
        const {terrain, camera} = this, patch = await terrain.prepare(this.about.pyramid.top, 0, 0);
        this.painter.release(patch.upload);
        const places = Array.from(patch.heights, (_, cell) => terrain.placeOf({patch, cell}));
        camera.size = [this.stage.clientWidth, this.stage.clientHeight];
        camera.turnTo(heading, pitch);
        camera.fit(places.filter(place => !Number.isNaN(place[2])));
        this.settled = false;
        this.redraw();
    }

    /** @param {number[]} pixel */
    pick(pixel) {
        return this.painter.pick(this.terrain.shown, this.camera, this.layer, pixel);
    }

    /** @param {number} across @param {number} down @param {boolean} pans */
    drag(across, down, pans) {
        const {camera} = this, middle = pans || this.turning ? null : this.pick(camera.size.map(size => size / 2));
        if (middle) camera.focusAtDepthOf(this.terrain.placeOf(middle));
        if (pans) camera.pan(across, down);
        else camera.turnTo(camera.heading - TURN_A_PIXEL * across, camera.pitch + TURN_A_PIXEL * down);
        this.turning = !pans;
        this.redraw();
    }

    /** @param {number} factor @param {number[]} pixel */
    zoom(factor, pixel) {
        const {camera} = this, hit = this.pick(pixel);
        if (hit) camera.focusAtDepthOf(this.terrain.placeOf(hit));
        camera.zoom(factor, hit ? camera.placeAtFocusDepth(pixel) : camera.levelPlace(pixel) || camera.focus);
        this.turning = false;
        this.redraw();
    }

    /** @param {number[] | null} pixel */
    hover(pixel) {
        this.pointer = pixel;
        this.redrawMarks();
    }

    /** The colours follow the heights in view, but only once those have changed much, so that they do not shimmer. */
    spreadHeights() {
        const [low, high] = this.terrain.usualHeights(), [oldLow, oldHigh] = this.heights;
        const changed = Math.abs(low - oldLow) + Math.abs(high - oldHigh) > 0.3 * (high - low);
        if (changed || !this.settled) this.heights = [low || 0, high || 1];
        if (!this.terrain.loads) this.settled = true;
        if (this.layer.plane !== 'elevation' || this.layer.range === this.heights) return;
        Object.assign(this.layer, {range: this.heights, contour: roundStep((this.heights[1] - this.heights[0]) / 8)});
        this.onRange();
    }

    draw() {
        const {camera, terrain, stage} = this;
        camera.size = [stage.clientWidth, stage.clientHeight];
        terrain.choose(camera);
        this.spreadHeights();
        drawFloor(freshPen(this.floor), camera, this.about.pyramid.origin, this.heights[0]);
        this.painter.draw(terrain.shown, camera, this.layer);
        this.drawMarks();
        stage.setAttribute('aria-busy', String(terrain.loads > 0));
        showNotice(terrain.loads && document.readyState === 'loading' ? 'Loading detail…' : '');
    }

    /** The cell under a pixel. An unknown one has no height, so it is looked for at the focus's.
     * @param {number[]} pixel */
    cellUnder(pixel) {
        const drawn = this.pick(pixel), place = drawn ? null : this.camera.levelPlace(pixel);
        const level = place && this.terrain.cellAt(place);
        return drawn || (level && Number.isNaN(level.patch.heights[level.cell]) ? level : null);
    }

    drawMarks() {
        const {camera, terrain, palette, route, pointer} = this, pen = freshPen(this.marks);
        if (this.showsRoute && route.length) drawRoute(pen, camera, route, palette);
        if (this.robot && route.length) {
            const [x, y] = this.robot.map((value, axis) => value - this.about.pyramid.origin[axis]);
            const gap = (/** @type {number[]} */ place) => Math.hypot(place[0] - x, place[1] - y);
            const nearest = route.reduce((best, place) => gap(place) < gap(best) ? place : best);
            drawPin(pen, camera.project([x, y, nearest[2]]), css(palette.ink), 'white');
        }
        drawBearings(pen, camera, palette.ink);
        const hit = pointer && this.cellUnder(pointer);
        if (hit) drawCellMark(pen, camera, terrain.placeOf(hit), terrain.pyramid.cellSize(hit.patch.tile.level));
        showTip(hit && describeCell(this.about, hit.patch.tile, hit.cell), pointer || undefined);
    }
}
