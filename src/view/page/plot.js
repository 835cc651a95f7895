// A small chart of lines over time, with a cursor that reads their values.
import {pointerPosition} from './gestures.js';
import {formatShort, clamp, formatFixed, indexAt, multiples, rangeOf, roundStep} from './numbers.js';
import {circle, fill, clearedContext, stroke, polyline} from './drawing.js';
import {byId, cssColour, element, key, keys} from './widgets.js';

/** @typedef {{name: string, colour: Colour, times: Float64Array, values: Float64Array}} Line */

const PLOT_MARGIN = {left: 38, right: 8, top: 8, bottom: 18}; // pixels
const AXIS_COLOUR = '#667080';
const MAX_TICK_SPACING = 110; // pixels along the time axis
const READOUT_STEPS = 30; // The cursor's readout tells at least this many values in the range apart.

/** The range of the values. It is extended to zero, unless the values would then fill under a tenth of the plot.
 * @param {Line[]} lines */
function valueRange(lines) {
    let [low, high] = rangeOf(lines.map(line => line.values));
    if (low > high) return [0, 1];
    if (low > 0 && low < 0.9 * high) low = 0;
    if (low === high) [low, high] = [Math.min(low, 0), Math.max(high, 0) || 1];
    return [low, high + 0.05 * (high - low)];
}

/** @param {number} step */
function decimalsFor(step) {
    return clamp(-Math.floor(Math.log10(step)), 0, 9);
}

export class Plot {
    /** Adds the plot to the page's footer.
     * @param {string} title @param {string} unit @param {Line[]} lines
     * @param {number[]} span the first and last time; the axis counts from the first
     * @param {(time: number, pressed: boolean) => void} onPoint the time is NaN when the pointer leaves */
    constructor(title, unit, lines, span, onPoint) {
        this.lines = lines;
        this.start = span[0];
        this.seconds = span[1] - span[0] || 1;
        this.range = valueRange(lines);
        const isWhole = lines.every(line => line.values.every(Number.isInteger));
        this.decimals = isWhole ? 0 : decimalsFor((this.range[1] - this.range[0]) / READOUT_STEPS);
        this.cursor = NaN;
        this.canvas = element('canvas');
        this.curves = element('canvas'); // the axes and lines, kept so that moving the cursor is cheap
        this.readouts = lines.map(() => element('b'));
        const legend = keys(lines.map((line, i) => key('line', line.colour, line.name, this.readouts[i])));
        const heading = element('p', {title: unit}, element('b', {}, title), unit && `, ${unit}`);
        byId('plots').append(element('figure', {}, element('figcaption', {}, heading, legend), this.canvas));

        const onPointer = (/** @type {PointerEvent} */ event) => {
            const fraction = (pointerPosition(event, this.canvas)[0] - PLOT_MARGIN.left) / this.size()[0];
            onPoint(this.start + this.seconds * clamp(fraction, 0, 1), event.buttons > 0);
        };
        this.canvas.onpointermove = onPointer;
        this.canvas.onpointerdown = onPointer;
        this.canvas.onpointerleave = () => onPoint(NaN, false);
        new ResizeObserver(() => this.drawCurves()).observe(this.canvas);
    }

    size() {
        const {left, right, top, bottom} = PLOT_MARGIN;
        return [Math.max(1, this.canvas.clientWidth - left - right), this.canvas.clientHeight - top - bottom];
    }

    /** Returns a function that turns a time and a value into a pixel. */
    projection() {
        const [width, height] = this.size();
        const [low, high] = this.range;
        return (/** @type {number} */ time, /** @type {number} */ value) => [
            PLOT_MARGIN.left + width * (time - this.start) / this.seconds,
            PLOT_MARGIN.top + height * (high - value) / (high - low),
        ];
    }

    /** @param {import('./drawing.js').Context} ctx */
    drawAxes(ctx) {
        const toPixel = this.projection();
        const [low, high] = this.range;
        const step = roundStep((high - low) / 2);
        Object.assign(ctx, {fillStyle: AXIS_COLOUR, textAlign: 'right', textBaseline: 'middle'});
        for (const value of multiples(low, high, step)) {
            polyline(ctx, 0, 2, end => toPixel(this.start + end * this.seconds, value));
            stroke(ctx, value ? '#e8eaee' : '#b4bac4', 1);
            const text = formatFixed(value, decimalsFor(step));
            ctx.fillText(text, PLOT_MARGIN.left - 5, toPixel(0, value)[1], PLOT_MARGIN.left - 5);
        }
        const [unit, secondsPerUnit] = this.seconds > 600 ? ['min', 60] : ['s', 1];
        const length = this.seconds / secondsPerUnit;
        ctx.textAlign = 'center';
        for (const tick of multiples(0, length, roundStep(length * MAX_TICK_SPACING / this.size()[0]))) {
            const [x, y] = toPixel(this.start + tick * secondsPerUnit, low);
            ctx.fillText(formatShort(tick, tick ? '' : unit), x, y + 11);
        }
    }

    drawCurves() {
        const ctx = clearedContext(this.canvas);
        const toPixel = this.projection();
        this.drawAxes(ctx);
        for (const {times, values, colour} of this.lines) {
            if (times.length === 1) {
                circle(ctx, toPixel(times[0], values[0]), 1);
            } else {
                polyline(ctx, 0, times.length, i => toPixel(times[i], values[i]));
            }
            stroke(ctx, cssColour(colour), 1.5);
        }
        Object.assign(this.curves, {width: this.canvas.width, height: this.canvas.height});
        const cache = /** @type {typeof ctx} */ (this.curves.getContext('2d'));
        if (this.canvas.height) cache.drawImage(this.canvas, 0, 0);
        this.moveCursor(this.cursor);
    }

    /** @param {number} time NaN for no cursor */
    moveCursor(time) {
        this.cursor = time;
        const ctx = clearedContext(this.canvas);
        const toPixel = this.projection();
        if (this.curves.height) ctx.drawImage(this.curves, 0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
        polyline(ctx, 0, 2, end => toPixel(time, this.range[end]));
        stroke(ctx, AXIS_COLOUR, 1);
        this.lines.forEach(({times, values, colour}, i) => {
            const at = indexAt(times, time);
            const known = Number.isFinite(values[at]);
            this.readouts[i].textContent = known ? formatFixed(values[at], this.decimals) : '';
            circle(ctx, toPixel(times[at], values[at]), 3);
            fill(ctx, cssColour(colour));
        });
    }
}
