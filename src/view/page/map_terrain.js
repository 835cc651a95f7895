// Chooses the tiles that a view needs, and prepares them. A coarser one stands in until they are ready.
import {buildMesh} from './map_mesh.js';
import {Pyramid, RecentlyUsed} from './map_tiles.js';
import {rangeOf} from './numbers.js';
import {showFailure} from './widgets.js';

/** @typedef {import('./map_camera.js').Camera} Camera */

/**
 * A tile that is ready to be drawn.
 * @typedef {object} Patch
 * @property {import('./map_tiles.js').Tile} tile
 * @property {number[]} low the corners of its box
 * @property {number[]} high
 * @property {Float32Array} heights
 * @property {Float32Array} gradients
 * @property {import('./map_painter.js').Upload} upload
 */

/** @typedef {{patch: Patch, cell: number}} Hit */

const LARGEST_CELL_PIXELS = 3, MOST_LOADS = 12;

export class Terrain {
    /** @param {PyramidFacts} facts @param {import('./map_painter.js').Painter} painter @param {() => void} onLoad */
    constructor(facts, painter, onLoad) {
        this.pyramid = new Pyramid(facts);
        this.painter = painter;
        this.onLoad = onLoad;
        /** @type {RecentlyUsed<{patch?: Patch, asked?: boolean}>} */
        this.slots = new RecentlyUsed(150, ({patch}) => patch && painter.release(patch.upload));
        this.loads = 0;
        /** @type {Patch[]} */
        this.shown = [];
    }

    /** @param {number} level @param {number} x @param {number} y @returns {Promise<Patch>} */
    async prepare(level, x, y) {
        const tiles = await this.pyramid.neighbourhood(level, x, y), {side} = this.pyramid.facts;
        const size = this.pyramid.cellSize(level), span = side * size;
        const {vertices, heights, gradients} = buildMesh(tiles, side, size);
        const [bottom, top] = rangeOf([vertices.filter((_, i) => i % 4 === 2)]);
        return {
            tile: /** @type {import('./map_tiles.js').Tile} */ (tiles[4]), heights, gradients,
            low: [x * span, y * span, bottom], high: [(x + 1) * span, (y + 1) * span, top],
            upload: this.painter.upload(vertices),
        };
    }

    /** The patch if it is ready; otherwise it is asked for.
     * @param {number} level @param {number} x @param {number} y */
    request(level, x, y) {
        const slot = this.slots.get(`${level}-${x}-${y}`, () => ({}));
        if (!slot.asked && this.loads < MOST_LOADS) {
            slot.asked = true;
            this.loads++;
            this.prepare(level, x, y).then(patch => Object.assign(slot, {patch}), showFailure).then(() => {
                this.loads--;
                this.onLoad();
            });
        }
        return slot.patch;
    }

    /** Sets `shown`.
     * @param {Camera} camera */
    choose(camera) {
        let visited = 0;
        /** @type {(patch: Patch) => Patch[]} */
        const refine = patch => {
            const {tile: {level, x, y, children}, low, high} = patch, size = this.pyramid.cellSize(level);
            // Finer cells may lie a little outside the heights of those that they merge into.
            const margin = size + (high[2] - low[2]) / 4;
            if (!camera.sees([low[0], low[1], low[2] - margin], [high[0], high[1], high[2] + margin])) return [];
            if (!children || size * camera.finestScale(low, high) <= LARGEST_CELL_PIXELS) return [patch];
            const finer = [0, 1, 2, 3].filter(quarter => children >> quarter & 1)
                .map(quarter => this.request(level - 1, 2 * x + quarter % 2, 2 * y + (quarter >> 1)));
            visited += finer.length;
            return finer.every(Boolean) ? /** @type {Patch[]} */ (finer).flatMap(refine) : [patch];
        };
        const top = this.request(this.pyramid.facts.top, 0, 0);
        this.shown = top ? refine(top) : [];
        if (!this.loads) this.slots.trim(visited + 1);
    }

    /** The middle of a cell's top.
     * @param {Hit} hit */
    placeOf({patch, cell}) {
        const {side} = this.pyramid.facts, size = this.pyramid.cellSize(patch.tile.level), [x, y] = patch.low;
        return [x + (cell % side + 0.5) * size, y + (Math.floor(cell / side) + 0.5) * size, patch.heights[cell]];
    }

    /** The shown cell at a place, known or not.
     * @param {number[]} place @returns {Hit | null} */
    cellAt([x, y]) {
        const patch = this.shown.find(({low, high}) => x >= low[0] && x < high[0] && y >= low[1] && y < high[1]);
        if (!patch) return null;
        const size = this.pyramid.cellSize(patch.tile.level);
        const column = Math.floor((x - patch.low[0]) / size), row = Math.floor((y - patch.low[1]) / size);
        return {patch, cell: row * this.pyramid.facts.side + column};
    }

    /** The middle 96% of the shown heights, so that a few tall things do not flatten the colours. */
    usualHeights() {
        const heights = [], stride = 1 + 2 * (this.shown.length >> 1); // odd, so that it visits every column
        for (const patch of this.shown) {
            for (let cell = 0; cell < patch.heights.length; cell += stride) {
                if (!Number.isNaN(patch.heights[cell])) heights.push(patch.heights[cell]);
            }
        }
        const sorted = Float32Array.from(heights).sort(), tail = Math.floor(sorted.length / 50);
        return [sorted[tail], Math.max(sorted[sorted.length - 1 - tail], sorted[tail] + 0.1)];
    }
}
