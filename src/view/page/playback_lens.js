// A view from above, with x to the right and y up.
import {clamp} from './numbers.js';

export class Lens {
    constructor() {
        this.centre = [0, 0];
        this.size = [1, 1]; // of the stage, in pixels
        this.scale = this.leastScale = 1; // pixels a metre
    }

    /** @param {number} x @param {number} y */
    pixel(x, y) {
        const {centre, size, scale} = this;
        return [size[0] / 2 + (x - centre[0]) * scale, size[1] / 2 - (y - centre[1]) * scale];
    }

    /** @param {number[]} pixel */
    place([x, y]) {
        const {centre, size, scale} = this;
        return [centre[0] + (x - size[0] / 2) / scale, centre[1] - (y - size[1] / 2) / scale];
    }

    /** The ranges of x and of y that are in view. */
    bounds() {
        return this.centre.map((middle, axis) => [-0.5, 0.5].map(end => middle + end * this.size[axis] / this.scale));
    }

    /** @param {number[][]} bounds the ranges of x and of y */
    fit(bounds) {
        this.centre = bounds.map(([low, high]) => (low + high) / 2 || 0);
        this.scale = Math.min(...bounds.map(([low, high], axis) => 0.86 * this.size[axis] / Math.max(high - low, 1)));
        this.leastScale = this.scale / 200;
    }

    /** @param {number} across @param {number} down pixels */
    pan(across, down) {
        this.centre = [this.centre[0] - across / this.scale, this.centre[1] + down / this.scale];
    }

    /** @param {number} factor @param {number[]} pixel which stays over its place */
    zoom(factor, pixel) {
        const [x, y] = this.place(pixel);
        this.scale = clamp(this.scale * factor, this.leastScale, 2000);
        const moved = this.pixel(x, y);
        this.pan(pixel[0] - moved[0], pixel[1] - moved[1]);
    }
}
