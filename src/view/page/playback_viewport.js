// A view from above, with x to the right and y up.
import {clamp} from './numbers.js';

const FIT_FRACTION = 0.86; // of the stage; the rest is margin
const MAX_ZOOM_OUT = 200; // times the size of the whole scene
const MAX_SCALE = 2000; // pixels per metre; positions are stored to a millimetre

export class Viewport {
    constructor() {
        this.centre = [0, 0];
        this.size = [1, 1]; // of the stage, in pixels
        this.scale = 1; // pixels per metre
        this.minScale = 1;
    }

    /** @param {number} x @param {number} y */
    toPixel(x, y) {
        const {centre, size, scale} = this;
        return [size[0] / 2 + (x - centre[0]) * scale, size[1] / 2 - (y - centre[1]) * scale];
    }

    /** @param {number[]} pixel */
    toWorld([x, y]) {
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
        const scales = bounds.map(([low, high], axis) => FIT_FRACTION * this.size[axis] / Math.max(high - low, 1));
        this.scale = Math.min(...scales);
        this.minScale = this.scale / MAX_ZOOM_OUT;
    }

    /** @param {number} dx @param {number} dy pixels */
    pan(dx, dy) {
        this.centre = [this.centre[0] - dx / this.scale, this.centre[1] + dy / this.scale];
    }

    /** @param {number} factor @param {number[]} pixel the point under it does not move */
    zoom(factor, pixel) {
        const [x, y] = this.toWorld(pixel);
        this.scale = clamp(this.scale * factor, this.minScale, MAX_SCALE);
        const moved = this.toPixel(x, y);
        this.pan(pixel[0] - moved[0], pixel[1] - moved[1]);
    }
}
