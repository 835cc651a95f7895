// Builds a tile's mesh, with a quad for each known cell. Quads are joined where the ground is smooth, and a vertical
// wall is added where it has a step. So a slope does not look like stairs, and a pole does not look like a cone.
import {rangeOf} from './numbers.js';

/** @typedef {import('./map_tiles.js').Tile} Tile */

/**
 * @typedef {object} Mesh
 * @property {Float32Array} vertices four to a quad: x and y in cells, height, and cell + face * cells
 * @property {Float32Array} gradients along x and y, for each cell
 * @property {Float32Array} heights for each cell; NaN where nothing is drawn
 */

export const MAX_QUADS_PER_CELL = 5; // a top and four walls
export const FLOATS_PER_QUAD = 16;
export const CENTRE_TILE = 4; // its index in a neighbourhood of 3 by 3
const SMOOTH_RISE = 0.7; // in cells: neighbours whose heights differ by less are joined
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const BEYOND_EDGES = [[0, -1], [1, 0], [0, 1], [-1, 0]]; // edge k runs from corner k to the next

/** The heights of the middle tile and a border of one cell. A hazard whose ground was never seen, such as a ditch,
 * is drawn at its upper bound, or else at the height of the previous cell.
 * @param {(Tile | null)[]} tiles @param {number} side */
function borderedHeights(tiles, side) {
    const heights = new Float32Array((side + 2) ** 2).fill(NaN);
    let last = /** @type {Tile} */ (tiles[CENTRE_TILE]).planes.elevation.find(Number.isFinite) || 0;
    for (let y = -1; y <= side; y++) {
        for (let x = -1; x <= side; x++) {
            const tile = tiles[CENTRE_TILE + Math.floor(x / side) + 3 * Math.floor(y / side)];
            const cell = (x + side) % side + (y + side) % side * side;
            if (!tile || Number.isNaN(tile.planes.cost[cell])) continue;
            const elevation = tile.planes.elevation[cell];
            const bound = tile.planes.bound[cell];
            if (Number.isFinite(elevation)) last = elevation;
            else if (Number.isFinite(bound)) last = bound;
            heights[x + 1 + (y + 1) * (side + 2)] = last;
        }
    }
    return heights;
}

class MeshBuilder {
    /** @param {Float32Array} bordered from borderedHeights
     * @param {number} side cells along a tile
     * @param {number} size metres along a cell */
    constructor(bordered, side, size) {
        this.bordered = bordered;
        this.side = side;
        this.size = size;
        this.stride = side + 2;
        this.maxRise = SMOOTH_RISE * size;
        this.cornerOffsets = CORNERS.map(([x, y]) => x + y * this.stride);
        this.vertices = new Float32Array(side * side * MAX_QUADS_PER_CELL * FLOATS_PER_QUAD);
        this.used = 0; // floats in `vertices`
        this.tops = new Float64Array(4); // the heights of the current cell's corners
    }

    /** The mean of the four cells around a corner, without those that are a step away from the height `own`.
     * @param {number} at the cell's index in `bordered` @param {number} corner @param {number} own */
    cornerHeight(at, corner, own) {
        let sum = 0;
        let count = 0;
        for (let k = 0; k < 4; k++) {
            const height = this.bordered[at + this.cornerOffsets[corner] - (k & 1) - (k >> 1) * this.stride];
            if (!(Math.abs(height - own) < this.maxRise)) continue;
            sum += height;
            count++;
        }
        return sum / count;
    }

    /** @param {number} cell @param {number} corner @param {number} height
     * @param {number} face 0 for the top, or 1 plus the edge for a wall */
    addVertex(cell, corner, height, face) {
        const {vertices, side, used} = this;
        vertices[used] = cell % side + CORNERS[corner][0];
        vertices[used + 1] = Math.floor(cell / side) + CORNERS[corner][1];
        vertices[used + 2] = height;
        vertices[used + 3] = cell + face * side * side;
        this.used += 4;
    }

    /** @param {number} cell @param {number} at its index in `bordered` */
    addTop(cell, at) {
        for (let corner = 0; corner < 4; corner++) {
            this.tops[corner] = this.cornerHeight(at, corner, this.bordered[at]);
            this.addVertex(cell, corner, this.tops[corner], 0);
        }
    }

    /** Adds a wall from an edge of the current top down to the neighbour, if that is lower.
     * @param {number} cell @param {number} at its index in `bordered` @param {number} edge */
    addWall(cell, at, edge) {
        const {bordered, side, stride, tops} = this;
        const next = (edge + 1) % 4;
        const x = cell % side + BEYOND_EDGES[edge][0];
        const y = Math.floor(cell / side) + BEYOND_EDGES[edge][1];
        const neighbour = bordered[x + 1 + (y + 1) * stride];
        let firstBottom = this.cornerHeight(at, edge, neighbour);
        let secondBottom = this.cornerHeight(at, next, neighbour);
        let face = edge + 1;
        if (Number.isNaN(neighbour)) {
            // Beside an unknown cell, there is a wall only if this cell stands above its other neighbours.
            const [lowest] = rangeOf([-stride, 0, stride].map(row => bordered.subarray(at + row - 1, at + row + 2)));
            if (lowest > bordered[at] - this.maxRise) return;
            firstBottom = lowest;
            secondBottom = lowest;
        } else if (firstBottom >= tops[edge] && secondBottom >= tops[next]) {
            if (x >= 0 && y >= 0 && x < side && y < side) return;
            // At the tile's edge, a skirt hides the crack beside a tile of another level. It is lit like the ground.
            firstBottom = tops[edge] - this.size;
            secondBottom = tops[next] - this.size;
            face = 0;
        }
        this.addVertex(cell, edge, tops[edge], face);
        this.addVertex(cell, next, tops[next], face);
        this.addVertex(cell, next, Math.min(secondBottom, tops[next]), face);
        this.addVertex(cell, edge, Math.min(firstBottom, tops[edge]), face);
    }
}

/** @param {(Tile | null)[]} tiles a neighbourhood of 3 by 3
 * @param {number} side cells along a tile
 * @param {number} size metres along a cell
 * @returns {Mesh} */
export function buildMesh(tiles, side, size) {
    const builder = new MeshBuilder(borderedHeights(tiles, side), side, size);
    const {bordered, stride, tops} = builder;
    const heights = new Float32Array(side * side);
    const gradients = new Float32Array(2 * heights.length);
    for (let cell = 0; cell < heights.length; cell++) {
        const at = cell % side + 1 + (Math.floor(cell / side) + 1) * stride;
        heights[cell] = bordered[at];
        if (Number.isNaN(heights[cell])) continue;
        builder.addTop(cell, at);
        gradients[2 * cell] = (tops[1] + tops[2] - tops[0] - tops[3]) / (2 * size);
        gradients[2 * cell + 1] = (tops[2] + tops[3] - tops[0] - tops[1]) / (2 * size);
        for (let edge = 0; edge < 4; edge++) builder.addWall(cell, at, edge);
    }
    return {vertices: builder.vertices.subarray(0, builder.used), gradients, heights};
}
