// A pyramid of the tiles of src/view/map_tile.h. A tile is loaded when first needed, and then cached.
import {readColumns} from './blocks.js';

/**
 * @typedef {object} Tile
 * @property {number} level
 * @property {number} x
 * @property {number} y
 * @property {number} children a bit for each quarter that exists: x + 2 y
 * @property {Record<string, Float32Array>} planes
 * @property {number} version of a live map, when the tile was loaded
 */

/** Gives null where nothing was surveyed. `old` is what it gave for that tile before, if that is still cached.
 * @typedef {(level: number, x: number, y: number, old: Tile | null) => Promise<Tile | null>} TileLoader */

const CACHED_TILES = 300; // about 60 MB

/** A cache that evicts the least recently used values.
 * @template Value */
export class LruCache {
    /** @param {number} capacity @param {(value: Value) => void} onEvict */
    constructor(capacity, onEvict = () => {}) {
        this.capacity = capacity;
        this.onEvict = onEvict;
        /** @type {Map<string, Value>} the oldest first */
        this.values = new Map();
    }

    /** @param {string} name @param {() => Value} make */
    get(name, make) {
        const value = this.values.get(name) || make();
        this.values.delete(name);
        this.values.set(name, value);
        return value;
    }

    /** @param {number} inUse how many of the newest must stay, in addition to the capacity */
    trim(inUse = 0) {
        for (const [name, value] of this.values) {
            if (this.values.size <= this.capacity + inUse) return;
            this.values.delete(name);
            this.onEvict(value);
        }
    }
}

/** @param {number} level @param {number} x @param {number} y */
export function tileName(level, x, y) {
    return `${level}-${x}-${y}`;
}

/** A tile whose cells are all unknown.
 * @param {PyramidFacts} facts @param {number} level @param {number} x @param {number} y @returns {Tile} */
export function emptyTile({planes: names, side}, level, x, y) {
    const unknown = (/** @type {string} */ name) => new Float32Array(side * side).fill(name === 'seen' ? 0 : NaN);
    const planes = Object.fromEntries(names.map(name => [name, unknown(name)]));
    return {level, x, y, children: 0, version: 0, planes};
}

/** @param {Tile} tile @param {Float64Array[]} columns one for each plane
 * @param {Float64Array} [cells] those that the columns hold, if not all */
export function fillTile({planes}, columns, cells) {
    Object.values(planes).forEach((plane, k) => {
        if (!cells) plane.set(columns[k]);
        else for (let i = 0; i < cells.length; i++) plane[cells[i]] = columns[k][i];
    });
    planes.inflated = planes.cost.map((cost, i) => planes.inflated[i] > cost ? planes.inflated[i] : cost);
}

export class Pyramid {
    /** @param {PyramidFacts} facts @param {TileLoader} load */
    constructor(facts, load) {
        this.facts = facts;
        this.load = load;
        /** @type {number[][]} the x and y of each tile of the top level */
        this.roots = [];
        /** @type {LruCache<{tile?: Promise<Tile | null>, isStale?: boolean}>} */
        this.tiles = new LruCache(CACHED_TILES);
    }

    /** Metres along a cell.
     * @param {number} level */
    cellSize(level) {
        return this.facts.resolution * 2 ** level;
    }

    /** The result is null where nothing was surveyed.
     * @param {number} level @param {number} x @param {number} y @returns {Promise<Tile | null>} */
    tile(level, x, y) {
        this.tiles.trim();
        const entry = this.tiles.get(tileName(level, x, y), () => ({}));
        if (!entry.tile) entry.tile = this.load(level, x, y, null);
        else if (entry.isStale) entry.tile = entry.tile.then(old => this.load(level, x, y, old));
        entry.isStale = false;
        return entry.tile;
    }

    /** Has a tile loaded again when it is next needed.
     * @param {number} level @param {number} x @param {number} y */
    expire(level, x, y) {
        const entry = this.tiles.values.get(tileName(level, x, y));
        if (entry) entry.isStale = true;
    }

    /** The tile and the eight around it, row by row.
     * @param {number} level @param {number} x @param {number} y */
    neighbourhood(level, x, y) {
        return Promise.all([-1, 0, 1].flatMap(dy => [-1, 0, 1].map(dx => this.tile(level, x + dx, y + dy))));
    }
}

/** The pyramid that src/view/report_tiles.c wrote into the page.
 * @param {PyramidFacts} facts */
export function savedPyramid(facts) {
    /** @type {Pyramid} */
    const pyramid = new Pyramid(facts, async (level, x, y) => {
        if (level < facts.top) {
            const parent = await pyramid.tile(level + 1, x >> 1, y >> 1);
            if (!parent || !(parent.children >> ((x & 1) + 2 * (y & 1)) & 1)) return null;
        } else if (x || y) {
            return null;
        }
        const [[children], ...columns] = await readColumns(tileName(level, x, y));
        const tile = {...emptyTile(facts, level, x, y), children};
        fillTile(tile, columns);
        return tile;
    });
    pyramid.roots.push([0, 0]);
    return pyramid;
}
