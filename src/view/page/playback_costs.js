// The cost grid of src/view/report_ground.c, as it was known at a time.
import {readBytes, readColumns} from './blocks.js';
import {MAX_GRADED_COST, LETHAL_COST, rangeOf, UNKNOWN_COST} from './numbers.js';
import {Timelines} from './playback_records.js';
import {element} from './widgets.js';

/** The RGBA pixel for each cost. Unknown is transparent, so the stage shows through.
 * @param {Palette} palette */
function costPixels({grades, lethal}) {
    const bytes = new Uint8Array(4 * 256);
    for (let cost = 0; cost < UNKNOWN_COST; cost++) {
        const position = Math.min(cost / MAX_GRADED_COST, 1) * (grades.length - 1);
        const below = Math.floor(position);
        const above = grades[Math.ceil(position)];
        const grade = grades[below].map((part, i) => part + (above[i] - part) * (position - below));
        bytes.set([...cost === LETHAL_COST ? lethal : grade, 255], 4 * cost);
    }
    return new Uint32Array(bytes.buffer);
}

export class CostHistory {
    /** @param {GroundFacts} facts @param {Palette} palette */
    static async read(facts, palette) {
        return new CostHistory(facts, palette, await readColumns('squares'), await readBytes('costs'));
    }

    /** @param {GroundFacts} facts @param {Palette} palette @param {Float64Array[]} columns @param {Uint8Array} costs */
    constructor(facts, palette, [xs, ys, ...versions], costs) {
        this.facts = facts;
        this.costs = costs;
        this.tiles = Array.from(xs, (x, i) => ({x, y: ys[i], list: i}));
        this.extent = [rangeOf([xs]), rangeOf([ys])].map(([first, last]) => [first, last + 1]);
        this.versions = new Timelines(versions);
        this.pixels = costPixels(palette);
        this.picture = element('canvas');
        this.pictureKey = ''; // identifies what `picture` shows
    }

    /** The ranges of x and of y that hold every tile. */
    bounds() {
        const {side, resolution, origin} = this.facts;
        return this.extent.map((range, axis) => range.map(tile => origin[axis] + tile * side * resolution));
    }

    /** The index in `costs` of the tile's first cell at a time. It is -1 before the tile was first seen.
     * @param {number} list @param {number} time */
    versionAt(list, time) {
        const [first, end] = this.versions.rows(list, time);
        return first < end ? (end - 1) * this.facts.side ** 2 : -1;
    }

    /** @param {number[]} point @param {number} time */
    costAt(point, time) {
        const {side, resolution, origin} = this.facts;
        const [column, row] = point.map((value, axis) => Math.floor((value - origin[axis]) / resolution));
        const tile = this.tiles.find(({x, y}) => x === Math.floor(column / side) && y === Math.floor(row / side));
        const start = tile ? this.versionAt(tile.list, time) : -1;
        return start < 0 ? UNKNOWN_COST : this.costs[start + (row & side - 1) * side + (column & side - 1)];
    }

    /** Paints tiles into `picture`, with row 0 at the smallest y. A pixel that covers several cells shows the worst.
     * @param {{x: number, y: number, start: number}[]} tiles counted from the picture's corner
     * @param {number[]} size in tiles
     * @param {number} shift a pixel is 2^shift cells along each side */
    paint(tiles, size, shift) {
        const {side} = this.facts;
        const [width, height] = size.map(count => Math.ceil(count * side / 2 ** shift));
        const ranks = new Int16Array(width * height).fill(-1);
        // Swapping lethal and unknown orders the costs from best to worst. Swapping again restores them.
        const severity = (/** @type {number} */ cost) => cost >= LETHAL_COST ? cost ^ 1 : cost;
        for (const {x, y, start} of tiles) {
            let cell = start;
            for (let row = 0; row < side; row++) {
                const line = (y * side + row >> shift) * width;
                for (let column = x * side; column < (x + 1) * side; column++) {
                    const at = line + (column >> shift);
                    const rank = severity(this.costs[cell++]);
                    if (rank > ranks[at]) ranks[at] = rank;
                }
            }
        }
        const image = new ImageData(width, height);
        const pixels = new Uint32Array(image.data.buffer);
        for (let i = 0; i < ranks.length; i++) pixels[i] = ranks[i] < 0 ? 0 : this.pixels[severity(ranks[i])];
        Object.assign(this.picture, {width, height});
        /** @type {import('./drawing.js').Context} */ (this.picture.getContext('2d')).putImageData(image, 0, 0);
    }

    /** @param {import('./drawing.js').Context} ctx @param {import('./playback_viewport.js').Viewport} viewport
     * @param {number} time */
    draw(ctx, viewport, time) {
        const {side, resolution, origin} = this.facts;
        const span = side * resolution;
        const [[left, right], [bottom, top]] = viewport.bounds().map(([low, high], axis) => [
            Math.max(Math.floor((low - origin[axis]) / span), this.extent[axis][0]),
            Math.min(Math.ceil((high - origin[axis]) / span), this.extent[axis][1]),
        ]);
        if (!(left < right && bottom < top)) return;
        const shift = Math.max(0, Math.ceil(-Math.log2(viewport.scale * resolution)));
        const tiles = this.tiles.filter(({x, y}) => x >= left && x < right && y >= bottom && y < top)
            .map(({x, y, list}) => ({x: x - left, y: y - bottom, start: this.versionAt(list, time)}))
            .filter(({start}) => start >= 0);

        // All versions move the same way with time, so their sum changes whenever any of them does.
        const wanted = [left, right, bottom, top, shift, tiles.reduce((sum, {start}) => sum + start + 1, 0)].join();
        if (wanted !== this.pictureKey) this.paint(tiles, [right - left, top - bottom], shift);
        this.pictureKey = wanted;

        const [x, y] = viewport.toPixel(origin[0] + left * span, origin[1] + bottom * span);
        const zoom = viewport.scale * resolution * 2 ** shift;
        ctx.save();
        ctx.transform(zoom, 0, 0, -zoom, x, y);
        ctx.imageSmoothingEnabled = false;
        ctx.drawImage(this.picture, 0, 0);
        ctx.restore();
    }
}
