// Draws the robot of a live map, and the path that it means to drive.
import {drawLabel, fill, polyline, stroke} from './drawing.js';
import {drawPin} from './map_overlay.js';
import {cssColour} from './widgets.js';

/** @typedef {import('./drawing.js').Context} Context */

export const PATH_COLOUR = [230, 0, 126]; // It is in neither of the terrain's ramps.
const MIN_ARROW_PIXELS = 22; // The arrow grows beyond the footprint, so that it can be seen from afar.
// Both are ahead and to the left, in lengths and widths.
const FOOTPRINT_CORNERS = [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]];
const ARROW_CORNERS = [[0.5, 0], [-0.4, 0.38], [-0.2, 0], [-0.4, -0.38]];

export class LiveRobot {
    /** @param {LiveMapFacts} about @param {import('./map_view.js').MapView} view */
    constructor(about, view) {
        this.about = about;
        this.view = view;
        /** @type {number[]} of the ground under the base, relative to the pyramid's origin */
        this.place = [0, 0, 0];
        this.yaw = 0;
        /** @type {number[][]} */
        this.path = [];
    }

    /** @param {LiveNews} news */
    update({position: [x, y, z], yaw, path}) {
        const {pyramid: {origin}, baseHeight} = this.about;
        this.place = [x - origin[0], y - origin[1], z - (baseHeight || 0)];
        this.yaw = yaw;
        if (path) this.path = path.map(point => [point[0] - origin[0], point[1] - origin[1]]);
    }

    /** The shown height of the ground at a point.
     * @param {number[]} point @param {number} otherwise where it is unknown */
    groundAt(point, otherwise) {
        const hit = this.view.terrain.cellAt(point);
        const height = hit ? hit.patch.heights[hit.cell] : NaN;
        return Number.isNaN(height) ? otherwise : height;
    }

    /** @param {Context} ctx @param {number} height of the robot's ground */
    drawPath(ctx, height) {
        const {camera, palette} = this.view;
        const pixels = this.path.map(point => {
            height = this.groundAt(point, height);
            return camera.project([point[0], point[1], height]);
        });
        polyline(ctx, 0, pixels.length, i => pixels[i]);
        stroke(ctx, '#ffffffd0', 5);
        stroke(ctx, cssColour(PATH_COLOUR), 3);
        const end = pixels[pixels.length - 1];
        drawPin(ctx, end, cssColour(PATH_COLOUR), 'white');
        drawLabel(ctx, 'goal', [end[0], end[1] - 14], palette.ink, 'center');
    }

    /** Begins a closed path on the ground, around the footprint's centre.
     * @param {Context} ctx @param {number[][]} corners @param {number[]} size @param {number} height */
    outline(ctx, corners, [length, width], height) {
        const cos = Math.cos(this.yaw);
        const sin = Math.sin(this.yaw);
        const [x, y] = this.place;
        polyline(ctx, 0, corners.length, i => {
            const ahead = this.about.footprint[2] + corners[i][0] * length;
            const left = corners[i][1] * width;
            return this.view.camera.project([x + ahead * cos - left * sin, y + ahead * sin + left * cos, height]);
        });
        ctx.closePath();
    }

    /** @param {Context} ctx */
    draw(ctx) {
        const {camera, palette} = this.view;
        const {footprint, baseHeight} = this.about;
        const height = baseHeight === null ? this.groundAt(this.place, this.place[2]) : this.place[2];
        if (this.path.length) this.drawPath(ctx, height);
        this.outline(ctx, FOOTPRINT_CORNERS, footprint, height);
        fill(ctx, '#ffffffa0');
        stroke(ctx, cssColour(palette.ink), 1.5);
        const size = Math.max(0.8 * Math.min(footprint[0], footprint[1]), MIN_ARROW_PIXELS / camera.pixelsPerMetre());
        this.outline(ctx, ARROW_CORNERS, [size, size], height);
        stroke(ctx, 'white', 3);
        fill(ctx, cssColour(palette.ink));
    }
}
