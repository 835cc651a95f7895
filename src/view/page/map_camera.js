// A camera that orbits a point, its focus. x and y are in metres from the pyramid's origin, and z is the map's height.
import {clamp, rangeOf} from './numbers.js';

const TAN_HALF_FOV = 0.3; // the tangent of half the vertical field of view
export const NEAR_PLANE = 0.01; // the near plane, as a fraction of the distance to the focus
const MIN_PITCH = 0.08; // radians; the camera stays above the ground
const MIN_RAY_DESCENT = 0.02; // A flatter ray meets the ground too far away to be of use.
const MIN_PAN_SINE = 0.3; // It limits the speed of panning when the view is nearly level.
const MIN_DISTANCE = 0.5; // metres; a few cells then fill the screen
const MIN_FIT_DISTANCE = 2; // metres, for a map of very few cells
const MAX_DISTANCE_FACTOR = 5; // times the distance at which the whole map fits
const FIT_HALF_SIZE = 0.46; // of the stage; the rest is margin
const FIT_ITERATIONS = 4;

/** @param {number[]} low @param {number[]} high */
function boxCorners(low, high) {
    return Array.from({length: 8}, (_, corner) =>
        low.map((minimum, axis) => corner >> axis & 1 ? high[axis] : minimum));
}

export class Camera {
    constructor() {
        this.focus = [0, 0, 0];
        this.distance = 1;
        this.maxDistance = 1;
        this.minReach = 0; // the least that maxDistance may be
        this.stretch = 1; // the vertical exaggeration
        this.size = [1, 1]; // of the stage, in pixels
        this.heading = 0;
        this.pitch = 0;
        /** @type {number[][]} right, up and forward */
        this.axes = [];
        this.turnTo(0, 0);
    }

    /** @param {number} heading anticlockwise from looking along y
     * @param {number} pitch down from level */
    turnTo(heading, pitch) {
        this.heading = heading;
        this.pitch = clamp(pitch, MIN_PITCH, Math.PI / 2);
        const east = -Math.sin(heading);
        const north = Math.cos(heading);
        const down = Math.sin(this.pitch);
        const horizontal = Math.cos(this.pitch);
        this.axes = [
            [north, -east, 0],
            [east * down, north * down, horizontal],
            [east * horizontal, north * horizontal, -down],
        ];
    }

    /** @param {number} axis */
    stretchOf(axis) {
        return axis === 2 ? this.stretch : 1;
    }

    focalPixels() {
        return this.size[1] / 2 / TAN_HALF_FOV;
    }

    /** The scale at the focus. */
    pixelsPerMetre() {
        return this.focalPixels() / this.distance;
    }

    /** A point in the camera's frame: right, up and forward.
     * @param {number[]} point */
    toCameraFrame([x, y, z]) {
        const dx = x - this.focus[0];
        const dy = y - this.focus[1];
        const dz = (z - this.focus[2]) * this.stretch;
        const local = this.axes.map(axis => axis[0] * dx + axis[1] * dy + axis[2] * dz);
        local[2] += this.distance;
        return local;
    }

    /** A point's pixel. It is NaN for a point behind the camera.
     * @param {number[]} point */
    project(point) {
        const [right, up, ahead] = this.toCameraFrame(point);
        const scale = ahead > NEAR_PLANE * this.distance ? this.focalPixels() / ahead : NaN;
        return [this.size[0] / 2 + right * scale, this.size[1] / 2 - up * scale];
    }

    /** Frustum culling: whether a box may be visible in a rectangle of pixels.
     * @param {number[]} low @param {number[]} high @param {number[]} within left, top, right and bottom */
    mayShow(low, high, within = [0, 0, ...this.size]) {
        const corners = boxCorners(low, high).map(corner => this.toCameraFrame(corner));
        return within.every((pixel, edge) => {
            const axis = edge % 2;
            const slope = (pixel - this.size[axis] / 2) / this.focalPixels();
            const inside = edge < 2 ? 1 : -1;
            const flip = axis ? -1 : 1;
            return corners.some(corner => inside * (flip * corner[axis] - slope * corner[2]) >= 0);
        });
    }

    /** Pixels per metre at the nearest point of a box.
     * @param {number[]} low @param {number[]} high */
    finestScale(low, high) {
        const gaps = this.focus.map((centre, axis) => {
            const stretch = this.stretchOf(axis);
            const eye = centre - this.axes[2][axis] * this.distance / stretch;
            return (eye - clamp(eye, low[axis], high[axis])) * stretch;
        });
        return this.focalPixels() / Math.hypot(...gaps);
    }

    /** Where a pixel's ray meets the horizontal plane through the focus. It is null for a pixel in the sky.
     * @param {number[]} pixel */
    groundPoint([x, y]) {
        const [right, up, forward] = this.axes;
        const focal = this.focalPixels();
        const ray = forward.map((ahead, axis) =>
            ahead + (right[axis] * (x - this.size[0] / 2) + up[axis] * (this.size[1] / 2 - y)) / focal);
        if (ray[2] > -MIN_RAY_DESCENT) return null;
        return this.focus.map((centre, axis) =>
            centre + this.distance * (ray[axis] * forward[2] / ray[2] - forward[axis]));
    }

    /** The point on a pixel's ray that is as far ahead as the focus.
     * @param {number[]} pixel */
    pointAtFocusDepth([x, y]) {
        const [right, up] = this.axes;
        const dx = x - this.size[0] / 2;
        const rise = this.size[1] / 2 - y;
        return this.focus.map((centre, axis) =>
            centre + (right[axis] * dx + up[axis] * rise) / this.pixelsPerMetre() / this.stretchOf(axis));
    }

    /** @param {number[]} metres along x, y and z */
    shift(metres) {
        this.focus = this.focus.map((centre, axis) => centre + metres[axis]);
    }

    /** Moves the camera so that the ground follows the pointer.
     * @param {number} dx @param {number} dy pixels, downwards */
    pan(dx, dy) {
        const [east, north] = this.axes[0];
        const scale = this.pixelsPerMetre();
        const ahead = dy / Math.max(Math.sin(this.pitch), MIN_PAN_SINE);
        this.focus[0] -= (east * dx + north * ahead) / scale;
        this.focus[1] -= (north * dx - east * ahead) / scale;
    }

    /** Zooms so that `point` stays where it is on the screen.
     * @param {number} factor @param {number[]} point */
    zoom(factor, point) {
        const distance = clamp(this.distance / factor, MIN_DISTANCE, this.maxDistance);
        const fraction = distance / this.distance;
        this.focus = this.focus.map((centre, axis) => point[axis] + (centre - point[axis]) * fraction);
        this.distance = distance;
    }

    /** Slides the focus along the line of sight, to the depth of a point. The picture does not change.
     * @param {number[]} point */
    focusAtDepthOf(point) {
        const further = this.toCameraFrame(point)[2] - this.distance;
        const forward = this.axes[2];
        this.focus = this.focus.map((centre, axis) => centre + forward[axis] * further / this.stretchOf(axis));
        this.distance += further;
    }

    /** Moves the camera so that all points are in view and centred.
     * @param {number[][]} points */
    fit(points) {
        const maxSlopes = this.size.map(pixels => FIT_HALF_SIZE * pixels / this.focalPixels());
        const middle = (/** @type {number[][]} */ list, /** @type {number} */ axis) =>
            rangeOf([list.map(point => point[axis])]).reduce((low, high) => (low + high) / 2);
        this.focus = [0, 1, 2].map(axis => middle(points, axis));
        // Perspective makes the near side larger, so the middle is found by iteration.
        for (let iteration = 0; iteration < FIT_ITERATIONS; iteration++) {
            if (iteration) {
                const pixels = points.map(point => this.project(point));
                this.focus = this.groundPoint([middle(pixels, 0), middle(pixels, 1)]) || this.focus;
            }
            this.distance = 0;
            this.distance = points.reduce((largest, point) => {
                const [right, up, ahead] = this.toCameraFrame(point);
                return Math.max(largest, Math.abs(right) / maxSlopes[0] - ahead, Math.abs(up) / maxSlopes[1] - ahead);
            }, MIN_FIT_DISTANCE);
        }
        this.maxDistance = Math.max(MAX_DISTANCE_FACTOR * this.distance, this.minReach);
    }
}
