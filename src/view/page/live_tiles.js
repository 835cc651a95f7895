// The tiles of a live map. Only the cells that have changed are fetched; src/view/live/tile_store.c writes them.
import {fetchColumns} from './live_link.js';
import {emptyTile, fillTile, Pyramid} from './map_tiles.js';

/** @typedef {import('./map_tiles.js').Tile} Tile */

// One request is under way at a time. If its answer would be large, the server leaves the last tiles for the next.
const TILES_PER_REQUEST = 64;

/** @param {PyramidFacts} facts @param {number} map its id */
export function livePyramid(facts, map) {
    /** @type {{tile: Tile, resolve: (tile: Tile | null) => void}[]} */
    const queue = [];
    let isFetching = false;
    const columnsPerTile = 2 + facts.planes.length;

    const fetchQueue = async () => {
        while (queue.length) {
            const asked = queue.slice(0, TILES_PER_REQUEST);
            const list = asked.flatMap(({tile}) => [tile.level, tile.x, tile.y, tile.version]);
            const columns = await fetchColumns(`tiles?map=${map}&list=${list.join(',')}`);
            for (const {tile, resolve} of queue.splice(0, columns.length / columnsPerTile)) {
                const [[version, children], cells, ...planes] = columns.splice(0, columnsPerTile);
                fillTile(tile, planes, cells);
                resolve(version ? Object.assign(tile, {version, children}) : null);
            }
        }
        isFetching = false;
    };

    return new Pyramid(facts, (level, x, y, old) => new Promise(resolve => {
        queue.push({tile: old || emptyTile(facts, level, x, y), resolve});
        // The tiles that one drawing asks for share their requests.
        if (!isFetching) setTimeout(fetchQueue);
        isFetching = true;
    }));
}
