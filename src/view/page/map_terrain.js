// Level of detail: chooses the tiles that a view needs, and loads them. A coarser tile is shown until they are ready.
import {buildMesh, CENTRE_TILE} from './map_mesh.js';
import {Pyramid, LruCache} from './map_tiles.js';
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
 * @property {import('./map_renderer.js').Upload} upload
 */

/** @typedef {{patch: Patch, cell: number}} Hit */

const MAX_CELL_PIXELS = 3; // A tile whose cells look larger is replaced by its children.
const MAX_LOADS = 12; // at one time, so that the page stays responsive
const SPARE_PATCHES = 150; // that stay on the GPU while they are out of view
const OUTLIER_DIVISOR = 50; // The colours leave out the lowest and the highest 50th of the heights.
const MIN_HEIGHT_RANGE = 0.1; // metres; a narrower range would show a flat floor's noise as hills

export class Terrain {
    /** @param {PyramidFacts} facts @param {import('./map_renderer.js').Renderer} renderer @param {() => void} onLoad */
    constructor(facts, renderer, onLoad) {
        this.pyramid = new Pyramid(facts);
        this.renderer = renderer;
        this.onLoad = onLoad;
        /** @type {LruCache<{patch?: Patch, requested?: boolean}>} */
        this.slots = new LruCache(SPARE_PATCHES, ({patch}) => patch && renderer.release(patch.upload));
        this.loads = 0;
        /** @type {Patch[]} */
        this.shown = [];
    }

    /** @param {number} level @param {number} x @param {number} y @returns {Promise<Patch>} */
    async prepare(level, x, y) {
        const tiles = await this.pyramid.neighbourhood(level, x, y);
        const {side} = this.pyramid.facts;
        const size = this.pyramid.cellSize(level);
        const span = side * size;
        const {vertices, heights, gradients} = buildMesh(tiles, side, size);
        const [bottom, top] = rangeOf([vertices.filter((_, i) => i % 4 === 2)]);
        return {
            tile: /** @type {import('./map_tiles.js').Tile} */ (tiles[CENTRE_TILE]), heights, gradients,
            low: [x * span, y * span, bottom], high: [(x + 1) * span, (y + 1) * span, top],
            upload: this.renderer.upload(vertices),
        };
    }

    /** Returns the patch if it is ready. Otherwise it starts to load it.
     * @param {number} level @param {number} x @param {number} y */
    request(level, x, y) {
        const slot = this.slots.get(`${level}-${x}-${y}`, () => ({}));
        if (!slot.requested && this.loads < MAX_LOADS) {
            slot.requested = true;
            this.loads++;
            this.prepare(level, x, y).then(patch => Object.assign(slot, {patch}), showFailure).then(() => {
                this.loads--;
                this.onLoad();
            });
        }
        return slot.patch;
    }

    /** Sets `shown` to the patches to draw.
     * @param {Camera} camera */
    choose(camera) {
        let visited = 0;
        /** @type {(patch: Patch) => Patch[]} */
        const refine = patch => {
            const {tile: {level, x, y, children}, low, high} = patch;
            const size = this.pyramid.cellSize(level);
            // Finer cells may lie a little outside the heights of those that they merge into.
            const margin = size + (high[2] - low[2]) / 4;
            if (!camera.mayShow([low[0], low[1], low[2] - margin], [high[0], high[1], high[2] + margin])) return [];
            if (!children || size * camera.finestScale(low, high) <= MAX_CELL_PIXELS) return [patch];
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
    pointOf({patch, cell}) {
        const {side} = this.pyramid.facts;
        const size = this.pyramid.cellSize(patch.tile.level);
        const [x, y] = patch.low;
        return [x + (cell % side + 0.5) * size, y + (Math.floor(cell / side) + 0.5) * size, patch.heights[cell]];
    }

    /** The shown cell at a point, known or not.
     * @param {number[]} point @returns {Hit | null} */
    cellAt([x, y]) {
        const patch = this.shown.find(({low, high}) => x >= low[0] && x < high[0] && y >= low[1] && y < high[1]);
        if (!patch) return null;
        const size = this.pyramid.cellSize(patch.tile.level);
        const column = Math.floor((x - patch.low[0]) / size);
        const row = Math.floor((y - patch.low[1]) / size);
        return {patch, cell: row * this.pyramid.facts.side + column};
    }

    /** The middle 96% of the shown heights, so that a few tall things do not flatten the colours. */
    heightRange() {
        const heights = [];
        const stride = 1 + 2 * (this.shown.length >> 1); // It is odd, so that it visits every column.
        for (const patch of this.shown) {
            for (let cell = 0; cell < patch.heights.length; cell += stride) {
                if (!Number.isNaN(patch.heights[cell])) heights.push(patch.heights[cell]);
            }
        }
        const sorted = Float32Array.from(heights).sort();
        const tail = Math.floor(sorted.length / OUTLIER_DIVISOR);
        return [sorted[tail], Math.max(sorted[sorted.length - 1 - tail], sorted[tail] + MIN_HEIGHT_RANGE)];
    }
}
