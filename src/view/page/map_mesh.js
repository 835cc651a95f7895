// A tile's surface: a quad for each known cell, joined to its neighbours where the ground is smooth, and walled where
// it steps. So a slope has no stairs, and a pole is no cone.
import {rangeOf} from './numbers.js';

/** @typedef {import('./map_tiles.js').Tile} Tile */

/**
 * @typedef {object} Mesh
 * @property {Float32Array} vertices four to a quad: x and y in cells, height, and cell + face * cells
 * @property {Float32Array} gradients along x and y, for each cell
 * @property {Float32Array} heights for each cell; NaN where nothing is drawn
 */

export const MOST_QUADS_A_CELL = 5;
const SMOOTH_RISE = 0.7; // in cells: neighbours whose heights differ by less are joined
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const BEYOND_EDGES = [[0, -1], [1, 0], [0, 1], [-1, 0]]; // edge k runs from corner k to the next

/** The heights of the middle tile and a border of one cell. A hazard whose ground was never seen, such as a ditch,
 * is drawn at its upper bound, or else level with the cell before.
 * @param {(Tile | null)[]} tiles @param {number} side */
function borderedHeights(tiles, side) {
    const heights = new Float32Array((side + 2) ** 2).fill(NaN);
    let last = /** @type {Tile} */ (tiles[4]).planes.elevation.find(Number.isFinite) || 0;
    for (let y = -1, at = 0; y <= side; y++) {
        for (let x = -1; x <= side; x++, at++) {
            const tile = tiles[4 + Math.floor(x / side) + 3 * Math.floor(y / side)];
            const cell = (x + side) % side + (y + side) % side * side;
            if (!tile || Number.isNaN(tile.planes.cost[cell])) continue;
            const elevation = tile.planes.elevation[cell], bound = tile.planes.bound[cell];
            heights[at] = last = Number.isFinite(elevation) ? elevation : Number.isFinite(bound) ? bound : last;
        }
    }
    return heights;
}

/** @param {(Tile | null)[]} tiles a neighbourhood
 * @param {number} side @param {number} size metres along a cell
 * @returns {Mesh} */
export function buildMesh(tiles, side, size) {
    const bordered = borderedHeights(tiles, side), stride = side + 2, cells = side * side, smooth = SMOOTH_RISE * size;
    const vertices = new Float32Array(cells * MOST_QUADS_A_CELL * 16), gradients = new Float32Array(2 * cells);
    const heights = new Float32Array(cells), tops = new Float64Array(4);
    let used = 0;

    /** The height of a corner as a cell of height `own` sees it.
     * @type {(at: number, own: number) => number} */
    const cornerHeight = (at, own) => {
        let sum = 0, count = 0;
        for (let k = 0; k < 4; k++) {
            const height = bordered[at - (k & 1) - (k >> 1) * stride];
            if (!(Math.abs(height - own) < smooth)) continue;
            sum += height;
            count++;
        }
        return sum / count;
    };
    /** @type {(cell: number, corner: number, height: number, face: number) => void} */
    const addVertex = (cell, corner, height, face) => {
        vertices[used++] = cell % side + CORNERS[corner][0];
        vertices[used++] = Math.floor(cell / side) + CORNERS[corner][1];
        vertices[used++] = height;
        vertices[used++] = cell + face * cells;
    };
    const cornerOffsets = CORNERS.map(([x, y]) => x + y * stride);

    /** @type {(cell: number, at: number, edge: number) => void} */
    const addWall = (cell, at, edge) => {
        const next = (edge + 1) % 4, x = cell % side + BEYOND_EDGES[edge][0];
        const y = Math.floor(cell / side) + BEYOND_EDGES[edge][1], beyond = bordered[x + 1 + (y + 1) * stride];
        let first = cornerHeight(at + cornerOffsets[edge], beyond), face = edge + 1;
        let second = cornerHeight(at + cornerOffsets[next], beyond);
        if (Number.isNaN(beyond)) {
            // Beside the unknown, only what stands over other neighbours gets a wall.
            const [lowest] = rangeOf([-stride, 0, stride].map(row => bordered.subarray(at + row - 1, at + row + 2)));
            if (lowest > bordered[at] - smooth) return;
            first = second = lowest;
        } else if (first >= tops[edge] && second >= tops[next]) {
            if (x >= 0 && y >= 0 && x < side && y < side) return;
            // A skirt, lit like the ground, hides the crack beside a tile of another level.
            [first, second, face] = [tops[edge] - size, tops[next] - size, 0];
        }
        addVertex(cell, edge, tops[edge], face);
        addVertex(cell, next, tops[next], face);
        addVertex(cell, next, Math.min(second, tops[next]), face);
        addVertex(cell, edge, Math.min(first, tops[edge]), face);
    };

    for (let cell = 0; cell < cells; cell++) {
        const at = cell % side + 1 + (Math.floor(cell / side) + 1) * stride;
        heights[cell] = bordered[at];
        if (Number.isNaN(heights[cell])) continue;
        for (let corner = 0; corner < 4; corner++) {
            tops[corner] = cornerHeight(at + cornerOffsets[corner], heights[cell]);
            addVertex(cell, corner, tops[corner], 0);
        }
        gradients[2 * cell] = (tops[1] + tops[2] - tops[0] - tops[3]) / (2 * size);
        gradients[2 * cell + 1] = (tops[2] + tops[3] - tops[0] - tops[1]) / (2 * size);
        for (let edge = 0; edge < 4; edge++) addWall(cell, at, edge);
    }
    return {vertices: vertices.subarray(0, used), gradients, heights};
}
