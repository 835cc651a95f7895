// A small chart of lines over time, with a cursor that reads their values.
import {pointerPlace} from './gestures.js';
import {brief, clamp, fixed, indexAt, multiples, rangeOf, roundStep} from './numbers.js';
import {circle, fill, freshPen, stroke, trace} from './pen.js';
import {byId, css, element, key, keys} from './widgets.js';

/** @typedef {{name: string, colour: Colour, times: Float64Array, values: Float64Array}} Line */

const PLOT_MARGIN = {left: 38, right: 8, top: 8, bottom: 18};

/** The values' range, with zero in it if that is near.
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
    /** Adds itself to the foot of the page.
     * @param {string} title @param {string} unit @param {Line[]} lines
     * @param {number[]} span the first and last time; the axis counts from the first
     * @param {(time: number, pressed: boolean) => void} onPoint the time is NaN when the pointer leaves */
    constructor(title, unit, lines, span, onPoint) {
        this.lines = lines;
        this.start = span[0];
        this.seconds = span[1] - span[0] || 1;
        this.range = valueRange(lines);
        this.decimals = lines.every(line => line.values.every(Number.isInteger)) ? 0 :
            decimalsFor((this.range[1] - this.range[0]) / 30);
        this.cursor = NaN;
        this.canvas = element('canvas');
        this.curves = element('canvas'); // the axes and lines, kept so that moving the cursor is cheap
        this.readouts = lines.map(() => element('b'));
        const legend = keys(lines.map((line, i) => key('line', line.colour, line.name, this.readouts[i])));
        const heading = element('p', {title: unit}, element('b', {}, title), unit && `, ${unit}`);
        byId('plots').append(element('figure', {}, element('figcaption', {}, heading, legend), this.canvas));

        this.canvas.onpointermove = this.canvas.onpointerdown = event => {
            const share = (pointerPlace(event, this.canvas)[0] - PLOT_MARGIN.left) / this.size()[0];
            onPoint(this.start + this.seconds * clamp(share, 0, 1), event.buttons > 0);
        };
        this.canvas.onpointerleave = () => onPoint(NaN, false);
        new ResizeObserver(() => this.drawCurves()).observe(this.canvas);
    }

    size() {
        const {left, right, top, bottom} = PLOT_MARGIN;
        return [Math.max(1, this.canvas.clientWidth - left - right), this.canvas.clientHeight - top - bottom];
    }

    /** Returns the call that turns a time and a value into a pixel. */
    placer() {
        const [width, height] = this.size(), [low, high] = this.range;
        return (/** @type {number} */ time, /** @type {number} */ value) => [
            PLOT_MARGIN.left + width * (time - this.start) / this.seconds,
            PLOT_MARGIN.top + height * (high - value) / (high - low),
        ];
    }

    /** @param {import('./pen.js').Pen} pen */
    drawAxes(pen) {
        const place = this.placer(), [low, high] = this.range, step = roundStep((high - low) / 2);
        Object.assign(pen, {fillStyle: '#667080', textAlign: 'right', textBaseline: 'middle'});
        for (const value of multiples(low, high, step)) {
            trace(pen, 0, 2, end => place(this.start + end * this.seconds, value));
            stroke(pen, value ? '#e8eaee' : '#b4bac4', 1);
            const text = fixed(value, decimalsFor(step));
            pen.fillText(text, PLOT_MARGIN.left - 5, place(0, value)[1], PLOT_MARGIN.left - 5);
        }
        const [unit, each] = this.seconds > 600 ? ['min', 60] : ['s', 1], length = this.seconds / each;
        pen.textAlign = 'center';
        for (const tick of multiples(0, length, roundStep(length * 110 / this.size()[0]))) {
            const [x, y] = place(this.start + tick * each, low);
            pen.fillText(brief(tick, tick ? '' : unit), x, y + 11);
        }
    }

    drawCurves() {
        const pen = freshPen(this.canvas), place = this.placer();
        this.drawAxes(pen);
        for (const {times, values, colour} of this.lines) {
            if (times.length === 1) {
                circle(pen, place(times[0], values[0]), 1);
            } else {
                trace(pen, 0, times.length, i => place(times[i], values[i]));
            }
            stroke(pen, css(colour), 1.5);
        }
        Object.assign(this.curves, {width: this.canvas.width, height: this.canvas.height});
        if (this.canvas.height) /** @type {typeof pen} */ (this.curves.getContext('2d')).drawImage(this.canvas, 0, 0);
        this.moveCursor(this.cursor);
    }

    /** @param {number} time NaN for no cursor */
    moveCursor(time) {
        this.cursor = time;
        const pen = freshPen(this.canvas), place = this.placer();
        if (this.curves.height) pen.drawImage(this.curves, 0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
        trace(pen, 0, 2, end => place(time, this.range[end]));
        stroke(pen, '#667080', 1);
        this.lines.forEach(({times, values, colour}, i) => {
            const at = indexAt(times, time), known = Number.isFinite(values[at]);
            this.readouts[i].textContent = known ? fixed(values[at], this.decimals) : '';
            circle(pen, place(times[at], values[at]), 3);
            fill(pen, css(colour));
        });
    }
}
