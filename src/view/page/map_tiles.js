// The pyramid of src/view/report_tiles.c. A tile is decoded when first needed, and then cached.
import {readColumns} from './blocks.js';

/**
 * @typedef {object} Tile
 * @property {number} level
 * @property {number} x
 * @property {number} y
 * @property {number} children a bit for each quarter that exists: x + 2 y
 * @property {Record<string, Float32Array>} planes
 */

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

export class Pyramid {
    /** @param {PyramidFacts} facts */
    constructor(facts) {
        this.facts = facts;
        /** @type {LruCache<Promise<Tile | null>>} */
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
        return this.tiles.get(`${level}-${x}-${y}`, async () => {
            if (level < this.facts.top) {
                const parent = await this.tile(level + 1, x >> 1, y >> 1);
                if (!parent || !(parent.children >> ((x & 1) + 2 * (y & 1)) & 1)) return null;
            } else if (x || y) {
                return null;
            }
            const [[children], ...columns] = await readColumns(`${level}-${x}-${y}`);
            const planes = Object.fromEntries(this.facts.planes.map((name, i) => [name, new Float32Array(columns[i])]));
            planes.inflated = planes.cost.map((cost, i) => planes.inflated[i] > cost ? planes.inflated[i] : cost);
            return {level, x, y, children, planes};
        });
    }

    /** The tile and the eight around it, row by row.
     * @param {number} level @param {number} x @param {number} y */
    neighbourhood(level, x, y) {
        return Promise.all([-1, 0, 1].flatMap(dy => [-1, 0, 1].map(dx => this.tile(level, x + dx, y + dy))));
    }
}
