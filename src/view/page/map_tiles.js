// The pyramid of src/view/report_tiles.c. A tile is decoded when first needed, and forgotten when long unused.
import {readColumns} from './blocks.js';

/**
 * @typedef {object} Tile
 * @property {number} level
 * @property {number} x
 * @property {number} y
 * @property {number} children a bit for each quarter that exists: x + 2 y
 * @property {Record<string, Float32Array>} planes
 */

/** @template Value */
export class RecentlyUsed {
    /** @param {number} room @param {(value: Value) => void} onForget */
    constructor(room, onForget = () => {}) {
        this.room = room;
        this.onForget = onForget;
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

    /** @param {number} inUse how many of the newest must stay, on top of the room */
    trim(inUse = 0) {
        for (const [name, value] of this.values) {
            if (this.values.size <= this.room + inUse) return;
            this.values.delete(name);
            this.onForget(value);
        }
    }
}

export class Pyramid {
    /** @param {PyramidFacts} facts */
    constructor(facts) {
        this.facts = facts;
        /** @type {RecentlyUsed<Promise<Tile | null>>} */
        this.tiles = new RecentlyUsed(300);
    }

    /** Metres along a cell.
     * @param {number} level */
    cellSize(level) {
        return this.facts.resolution * 2 ** level;
    }

    /** Null where nothing was surveyed.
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
        return Promise.all([-1, 0, 1].flatMap(up => [-1, 0, 1].map(across => this.tile(level, x + across, y + up))));
    }
}
