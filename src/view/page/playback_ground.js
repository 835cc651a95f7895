// The cost grid of src/view/report_ground.c, as it was known at a time.
import {readBytes, readColumns} from './blocks.js';
import {HIGHEST_GRADE, LETHAL_COST, rangeOf, UNKNOWN_COST} from './numbers.js';
import {Timelines} from './playback_records.js';
import {element} from './widgets.js';

/** Each cost's pixel. Unknown is clear, and shows the stage behind it.
 * @param {Palette} palette */
function costPixels({grades, lethal}) {
    const bytes = new Uint8Array(4 * 256);
    for (let cost = 0; cost < UNKNOWN_COST; cost++) {
        const position = Math.min(cost / HIGHEST_GRADE, 1) * (grades.length - 1), below = Math.floor(position);
        const above = grades[Math.ceil(position)];
        const grade = grades[below].map((part, i) => part + (above[i] - part) * (position - below));
        bytes.set([...cost === LETHAL_COST ? lethal : grade, 255], 4 * cost);
    }
    return new Uint32Array(bytes.buffer);
}

export class Ground {
    /** @param {GroundFacts} facts @param {Palette} palette */
    static async read(facts, palette) {
        return new Ground(facts, palette, await readColumns('squares'), await readBytes('costs'));
    }

    /** @param {GroundFacts} facts @param {Palette} palette @param {Float64Array[]} columns @param {Uint8Array} costs */
    constructor(facts, palette, [xs, ys, ...versions], costs) {
        this.facts = facts;
        this.costs = costs;
        this.squares = Array.from(xs, (x, i) => ({x, y: ys[i], list: i}));
        this.extent = [rangeOf([xs]), rangeOf([ys])].map(([first, last]) => [first, last + 1]);
        this.versions = new Timelines(versions);
        this.pixels = costPixels(palette);
        this.picture = element('canvas');
        this.pictured = '';
    }

    /** The ranges of x and of y that hold every square. */
    bounds() {
        const {side, resolution, origin} = this.facts;
        return this.extent.map((range, axis) => range.map(square => origin[axis] + square * side * resolution));
    }

    /** Where the square's cells begin in `costs`; -1 before it was seen.
     * @param {number} list @param {number} time */
    versionAt(list, time) {
        const [first, end] = this.versions.rows(list, time);
        return first < end ? (end - 1) * this.facts.side ** 2 : -1;
    }

    /** @param {number[]} place @param {number} time */
    costAt(place, time) {
        const {side, resolution, origin} = this.facts;
        const [column, row] = place.map((value, axis) => Math.floor((value - origin[axis]) / resolution));
        const square = this.squares.find(({x, y}) => x === Math.floor(column / side) && y === Math.floor(row / side));
        const start = square ? this.versionAt(square.list, time) : -1;
        return start < 0 ? UNKNOWN_COST : this.costs[start + (row & side - 1) * side + (column & side - 1)];
    }

    /** Paints squares into `picture`, row 0 at the least y. Where cells share a pixel, lethal wins, and then
     * unknown.
     * @param {{x: number, y: number, start: number}[]} squares counted from the picture's corner
     * @param {number[]} size in squares
     * @param {number} shift a pixel is 2^shift cells along each side */
    paint(squares, size, shift) {
        const {side} = this.facts, [width, height] = size.map(count => Math.ceil(count * side / 2 ** shift));
        const ranks = new Int16Array(width * height).fill(-1);
        const swapped = (/** @type {number} */ cost) => cost >= LETHAL_COST ? cost ^ 1 : cost;
        for (const {x, y, start} of squares) {
            for (let row = 0, cell = start; row < side; row++) {
                const line = (y * side + row >> shift) * width;
                for (let column = x * side; column < (x + 1) * side; column++) {
                    const at = line + (column >> shift), rank = swapped(this.costs[cell++]);
                    if (rank > ranks[at]) ranks[at] = rank;
                }
            }
        }
        const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
        for (let i = 0; i < ranks.length; i++) pixels[i] = ranks[i] < 0 ? 0 : this.pixels[swapped(ranks[i])];
        Object.assign(this.picture, {width, height});
        /** @type {import('./pen.js').Pen} */ (this.picture.getContext('2d')).putImageData(image, 0, 0);
    }

    /** @param {import('./pen.js').Pen} pen @param {import('./playback_lens.js').Lens} lens @param {number} time */
    draw(pen, lens, time) {
        const {side, resolution, origin} = this.facts, span = side * resolution;
        const [[left, right], [bottom, top]] = lens.bounds().map(([low, high], axis) => [
            Math.max(Math.floor((low - origin[axis]) / span), this.extent[axis][0]),
            Math.min(Math.ceil((high - origin[axis]) / span), this.extent[axis][1]),
        ]);
        if (!(left < right && bottom < top)) return;
        const shift = Math.max(0, Math.ceil(-Math.log2(lens.scale * resolution)));
        const squares = this.squares.filter(({x, y}) => x >= left && x < right && y >= bottom && y < top)
            .map(({x, y, list}) => ({x: x - left, y: y - bottom, start: this.versionAt(list, time)}))
            .filter(({start}) => start >= 0);

        // Versions only ever follow one another, so their sum tells whether any has changed.
        const wanted = [left, right, bottom, top, shift, squares.reduce((sum, {start}) => sum + start + 1, 0)].join();
        if (wanted !== this.pictured) this.paint(squares, [right - left, top - bottom], shift);
        this.pictured = wanted;

        const [x, y] = lens.pixel(origin[0] + left * span, origin[1] + bottom * span);
        const zoom = lens.scale * resolution * 2 ** shift;
        pen.save();
        pen.transform(zoom, 0, 0, -zoom, x, y);
        pen.imageSmoothingEnabled = false;
        pen.drawImage(this.picture, 0, 0);
        pen.restore();
    }
}
