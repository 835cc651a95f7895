// A camera that orbits a point. Places are metres from the pyramid's origin; heights are the map's own.
import {clamp, rangeOf} from './numbers.js';

const HALF_VIEW = 0.3; // the tangent of half the vertical field of view
export const NEAREST_DEPTH = 0.01; // as a share of the distance to the focus

/** @param {number[]} low @param {number[]} high */
function boxCorners(low, high) {
    return Array.from({length: 8}, (_, corner) => low.map((least, axis) => corner >> axis & 1 ? high[axis] : least));
}

export class Camera {
    constructor() {
        this.focus = [0, 0, 0];
        this.distance = 1;
        this.farthest = 1;
        this.stretch = 1; // of heights
        this.size = [1, 1]; // of the stage, in pixels
        this.heading = this.pitch = 0;
        /** @type {number[][]} right, up and forward */
        this.axes = [];
        this.turnTo(0, 0);
    }

    /** @param {number} heading anticlockwise from looking along y
     * @param {number} pitch down from level */
    turnTo(heading, pitch) {
        this.heading = heading;
        this.pitch = clamp(pitch, 0.08, Math.PI / 2);
        const east = -Math.sin(heading), north = Math.cos(heading);
        const down = Math.sin(this.pitch), level = Math.cos(this.pitch);
        this.axes = [[north, -east, 0], [east * down, north * down, level], [east * level, north * level, -down]];
    }

    focalPixels() {
        return this.size[1] / 2 / HALF_VIEW;
    }

    /** At the focus. */
    pixelsPerMetre() {
        return this.focalPixels() / this.distance;
    }

    /** To the right of the camera, above it and ahead of it.
     * @param {number[]} place */
    relative([x, y, z]) {
        const dx = x - this.focus[0], dy = y - this.focus[1], dz = (z - this.focus[2]) * this.stretch;
        const seen = this.axes.map(axis => axis[0] * dx + axis[1] * dy + axis[2] * dz);
        seen[2] += this.distance;
        return seen;
    }

    /** The pixel; NaN behind the camera.
     * @param {number[]} place */
    project(place) {
        const [right, up, ahead] = this.relative(place);
        const scale = ahead > NEAREST_DEPTH * this.distance ? this.focalPixels() / ahead : NaN;
        return [this.size[0] / 2 + right * scale, this.size[1] / 2 - up * scale];
    }

    /** Whether a box may show in a rectangle of pixels.
     * @param {number[]} low @param {number[]} high @param {number[]} within left, top, right and bottom */
    sees(low, high, within = [0, 0, ...this.size]) {
        const corners = boxCorners(low, high).map(corner => this.relative(corner));
        return within.every((pixel, edge) => {
            const axis = edge % 2, slope = (pixel - this.size[axis] / 2) / this.focalPixels();
            const inside = edge < 2 ? 1 : -1, flip = axis ? -1 : 1;
            return corners.some(corner => inside * (flip * corner[axis] - slope * corner[2]) >= 0);
        });
    }

    /** Pixels a metre, at the nearest point of a box.
     * @param {number[]} low @param {number[]} high */
    finestScale(low, high) {
        const gaps = this.focus.map((centre, axis) => {
            const stretch = axis === 2 ? this.stretch : 1, eye = centre - this.axes[2][axis] * this.distance / stretch;
            return (eye - clamp(eye, low[axis], high[axis])) * stretch;
        });
        return this.focalPixels() / Math.hypot(...gaps);
    }

    /** Where a pixel's ray meets the level of the focus; null in the sky.
     * @param {number[]} pixel */
    levelPlace([x, y]) {
        const [right, up, forward] = this.axes, focal = this.focalPixels();
        const ray = forward.map((ahead, axis) =>
            ahead + (right[axis] * (x - this.size[0] / 2) + up[axis] * (this.size[1] / 2 - y)) / focal);
        if (ray[2] > -0.02) return null;
        return this.focus.map((centre, axis) =>
            centre + this.distance * (ray[axis] * forward[2] / ray[2] - forward[axis]));
    }

    /** The place on a pixel's ray that is as far ahead as the focus.
     * @param {number[]} pixel */
    placeAtFocusDepth([x, y]) {
        const [right, up] = this.axes, across = x - this.size[0] / 2, rise = this.size[1] / 2 - y;
        return this.focus.map((centre, axis) =>
            centre + (right[axis] * across + up[axis] * rise) / this.pixelsPerMetre() / (axis < 2 ? 1 : this.stretch));
    }

    /** The ground follows the pointer.
     * @param {number} across @param {number} down pixels */
    pan(across, down) {
        const [east, north] = this.axes[0], scale = this.pixelsPerMetre();
        const ahead = down / Math.max(Math.sin(this.pitch), 0.3);
        this.focus[0] -= (east * across + north * ahead) / scale;
        this.focus[1] -= (north * across - east * ahead) / scale;
    }

    /** `place` stays where it is on the screen.
     * @param {number} factor @param {number[]} place */
    zoom(factor, place) {
        const distance = clamp(this.distance / factor, 0.5, this.farthest), share = distance / this.distance;
        this.focus = this.focus.map((centre, axis) => place[axis] + (centre - place[axis]) * share);
        this.distance = distance;
    }

    /** Slides the focus along the line of sight, to orbit what lies there.
     * @param {number[]} place */
    focusAtDepthOf(place) {
        const further = this.relative(place)[2] - this.distance, forward = this.axes[2];
        this.focus = this.focus.map((centre, axis) => centre + forward[axis] * further / (axis < 2 ? 1 : this.stretch));
        this.distance += further;
    }

    /** Shows all the places, in the middle of the screen.
     * @param {number[][]} places */
    fit(places) {
        const room = this.size.map(pixels => 0.46 * pixels / this.focalPixels());
        const middle = (/** @type {number[][]} */ points, /** @type {number} */ axis) =>
            rangeOf([points.map(point => point[axis])]).reduce((low, high) => (low + high) / 2);
        this.focus = [0, 1, 2].map(axis => middle(places, axis));
        // Perspective makes the near side larger, so the middle is found in a few rounds.
        for (let round = 0; round < 4; round++) {
            if (round) {
                const pixels = places.map(place => this.project(place));
                this.focus = this.levelPlace([middle(pixels, 0), middle(pixels, 1)]) || this.focus;
            }
            this.distance = 0;
            this.distance = places.reduce((most, place) => {
                const [right, up, ahead] = this.relative(place);
                return Math.max(most, Math.abs(right) / room[0] - ahead, Math.abs(up) / room[1] - ahead);
            }, 2);
        }
        this.farthest = 5 * this.distance;
    }
}
