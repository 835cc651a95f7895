// Level of detail: chooses the tiles that a view needs, and loads them. A coarser tile is shown until they are ready.
import {buildMesh, CENTRE_TILE} from './map_mesh.js';
import {LruCache, tileName} from './map_tiles.js';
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

/**
 * @typedef {object} Slot
 * @property {Patch} [patch]
 * @property {number} [loadedAt] milliseconds, when its last load began
 * @property {boolean} [isLoading]
 * @property {boolean} [isStale] a live map has changed since then
 * @property {boolean} [isEvicted]
 */

const MAX_CELL_PIXELS = 3; // A tile whose cells look larger is replaced by its children.
const MAX_LOADS = 12; // at one time, so that the page stays responsive
const SPARE_PATCHES = 150; // that stay on the GPU while they are out of view
const HIDDEN_REFRESH_MILLISECONDS = 3000; // A patch that is not shown only lends its box.
const MIN_OUTLINE_CELLS = 16; // across the known cells of a level, for them to show the outline of the map
const OUTLIER_DIVISOR = 50; // The colours leave out the lowest and the highest 50th of the heights.
const MIN_HEIGHT_RANGE = 0.1; // metres; a narrower range would show a flat floor's noise as hills

/** The level, x and y of each child.
 * @param {import('./map_tiles.js').Tile} tile */
function childrenOf({level, x, y, children}) {
    return [0, 1, 2, 3].filter(quarter => children >> quarter & 1)
        .map(quarter => [level - 1, 2 * x + quarter % 2, 2 * y + (quarter >> 1)]);
}

export class Terrain {
    /** @param {import('./map_tiles.js').Pyramid} pyramid @param {import('./map_renderer.js').Renderer} renderer
     * @param {() => void} onLoad */
    constructor(pyramid, renderer, onLoad) {
        this.pyramid = pyramid;
        this.renderer = renderer;
        this.onLoad = onLoad;
        /** @type {LruCache<Slot>} */
        this.slots = new LruCache(SPARE_PATCHES, slot => {
            slot.isEvicted = true;
            if (slot.patch) renderer.release(slot.patch.upload);
        });
        this.loads = 0;
        /** @type {Patch[]} */
        this.shown = [];
        /** The tiles whose children are shown in their place. */
        this.refined = new Set();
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

    /** Starts to load a slot's patch, unless too many are loading. The old patch is shown meanwhile.
     * @param {Slot} slot @param {number} level @param {number} x @param {number} y */
    load(slot, level, x, y) {
        if (slot.isLoading || this.loads >= MAX_LOADS) return;
        Object.assign(slot, {isLoading: true, isStale: false, loadedAt: performance.now()});
        this.loads++;
        this.prepare(level, x, y).then(patch => {
            const unused = slot.isEvicted ? patch : slot.patch;
            if (unused) this.renderer.release(unused.upload);
            this.shown = this.shown.flatMap(each => each === unused ? [patch] : [each]);
            slot.patch = patch;
        }, showFailure).then(() => {
            slot.isLoading = false;
            this.loads--;
            this.onLoad();
        });
    }

    /** Notes that a tile of a live map has changed. The meshes beside it join on to it, so they change too.
     * @param {number} level @param {number} x @param {number} y @param {number} children */
    expire(level, x, y, children) {
        this.pyramid.expire(level, x, y);
        for (const [dx, dy] of [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) {
            const slot = this.slots.values.get(tileName(level, x + dx, y + dy));
            if (slot) slot.isStale = true;
            if (slot && slot.patch && !dx && !dy) slot.patch.tile.children = children;
        }
    }

    /** Loads stale patches again. The oldest come first, so that on a slow link every one gets its turn.
     * @param {Slot[]} slots */
    refresh(slots) {
        const due = performance.now() - HIDDEN_REFRESH_MILLISECONDS;
        for (const slot of slots.filter(each => each.isStale).sort((a, b) => (a.loadedAt || 0) - (b.loadedAt || 0))) {
            const {patch, loadedAt = 0} = slot;
            if (!patch || !(this.shown.includes(patch) || loadedAt < due)) continue;
            this.load(slot, patch.tile.level, patch.tile.x, patch.tile.y);
        }
    }

    /** Sets `shown` to the patches to draw.
     * @param {Camera} camera */
    choose(camera) {
        /** @type {Slot[]} */
        const visited = [];
        const refined = new Set();
        /** @type {(place: number[]) => Patch | undefined} */
        const request = ([level, x, y]) => {
            const slot = this.slots.get(tileName(level, x, y), () => ({}));
            if (slot.loadedAt === undefined) this.load(slot, level, x, y);
            visited.push(slot);
            return slot.patch;
        };
        /** @type {(patch: Patch) => Patch[]} */
        const refine = patch => {
            const {tile: {level, children}, low, high} = patch;
            const size = this.pyramid.cellSize(level);
            // Finer cells may lie a little outside the heights of those that they merge into.
            const margin = size + (high[2] - low[2]) / 4;
            if (!camera.mayShow([low[0], low[1], low[2] - margin], [high[0], high[1], high[2] + margin])) return [];
            if (!children || size * camera.finestScale(low, high) <= MAX_CELL_PIXELS) return [patch];
            const finer = childrenOf(patch.tile).map(request);
            const ready = /** @type {Patch[]} */ (finer.filter(Boolean));
            // When a live map grows, the children that are shown stay so while a new one loads.
            const isRefined = ready.length === finer.length || this.refined.has(patch.tile);
            if (isRefined) refined.add(patch.tile);
            return isRefined ? ready.flatMap(refine) : [patch];
        };
        const roots = this.rootPlaces().map(request);
        this.shown = roots.flatMap(root => root ? refine(root) : []);
        this.refined = refined;
        this.refresh(visited);
        this.slots.trim(visited.length);
    }

    rootPlaces() {
        return this.pyramid.roots.map(([x, y]) => [this.pyramid.facts.top, x, y]);
    }

    /** The known cells of the coarsest level that shows the outline of the map. */
    async outline() {
        let places = this.rootPlaces();
        for (;;) {
            const patches = await Promise.all(places.map(([level, x, y]) => this.prepare(level, x, y)));
            for (const patch of patches) this.renderer.release(patch.upload);
            const points = patches.flatMap(patch => Array.from(patch.heights, (_, cell) => this.pointOf({patch, cell})))
                .filter(point => !Number.isNaN(point[2]));
            const spans = [0, 1].map(axis => rangeOf([points.map(point => point[axis])])).map(([a, b]) => b - a);
            const finer = patches.flatMap(patch => childrenOf(patch.tile));
            if (!finer.length || Math.max(...spans) > MIN_OUTLINE_CELLS * this.pyramid.cellSize(places[0][0])) {
                return points;
            }
            places = finer;
        }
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
