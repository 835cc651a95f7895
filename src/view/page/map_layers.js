// What the terrain can be coloured by, its legend, and a cell's values in words.
import {brief, costText, distanceText, fixed, HIGHEST_GRADE, LETHAL_COST, placeText} from './numbers.js';
import {element, key, keys, ramp} from './widgets.js';

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {string} plane
 * @property {string} meaning
 * @property {Colour[]} colours spread evenly over `range`
 * @property {number[]} range
 * @property {(value: number) => string} [label] of a value on a ramp
 * @property {string[]} [categories] the names of the values 0, 1, 2...
 * @property {number} [contour] metres between contour lines
 * @property {boolean} [marksLethal]
 */

/** @param {MapFacts} about @param {Palette} palette @returns {Layer[]} */
export function mapLayers({limits, reasons}, palette) {
    /** @type {(plane: string, top: number, unit: string, scale?: number) => Omit<Layer, 'name' | 'meaning'>} */
    const graded = (plane, top, unit, scale = 1) => ({
        plane, colours: palette.grades, range: [0, top],
        label: value => (value === top && unit ? '≥ ' : '') + brief(value * scale, unit),
    });
    /** @type {(plane: string, categories: string[]) => Omit<Layer, 'name' | 'meaning'>} */
    const sorted = (plane, categories) => ({
        plane, categories, range: [0, categories.length - 1],
        // The fourth series colour, a pink, would look as grey as the third to many; an obstacle is lethal anyway.
        colours: [palette.grades[0], ...palette.series].slice(0, categories.length)
            .map((colour, i) => categories[i] === 'obstacle' ? palette.lethal : colour),
    });
    const heights = {
        plane: 'elevation', colours: palette.heights, range: [0, 0],
        label: (/** @type {number} */ value) => fixed(value, 2, 'm'),
    };
    return [
        {name: 'Terrain', meaning: 'Elevation, with the cells that the robot must keep off.', ...heights,
            marksLethal: true},
        {name: 'Elevation', meaning: 'The top of what stands on the ground, or the ground under an overhang.',
            ...heights},
        {name: 'Cost', meaning: 'How much the ground slows the robot: 0 is open.',
            ...graded('cost', HIGHEST_GRADE, ''), marksLethal: true},
        {name: 'Inflated cost', meaning: 'The cost, raised near lethal cells.',
            ...graded('inflated', HIGHEST_GRADE, ''), marksLethal: true},
        {name: 'Reason', meaning: 'What adds most to the cost.', ...sorted('reason', reasons.map(each => each.name))},
        {name: 'Slope', meaning: "Of the ground around the cell. The scale ends at the robot's limit.",
            ...graded('slope', limits.slope, '°')},
        {name: 'Step', meaning: "The range of heights around the cell. The scale ends at the robot's limit.",
            ...graded('step', limits.step, 'cm', 100)},
        {name: 'Roughness', meaning: "The scatter of heights around the cell. The scale ends at the robot's limit.",
            ...graded('roughness', limits.roughness, 'cm', 100)},
        {name: 'Clearance', meaning: `Up to what hangs over the cell. The robot needs ${brief(limits.height, 'm')}.`,
            ...graded('clearance', 2 * limits.height, 'm'), colours: [...palette.grades].reverse()},
        {name: 'Uncertainty', meaning: 'The standard deviation of the elevation.',
            ...graded('deviation', 0.03, 'mm', 1000)},
        {name: 'Filled', meaning: 'Whether the elevation was measured, or comes from the cells around.',
            ...sorted('filled', ['measured', 'filled'])},
    ];
}

/** @param {Layer} layer @param {Palette} palette @param {Node[]} moreKeys */
export function layerLegend(layer, palette, moreKeys) {
    const {colours, range: [low, high], label, categories = []} = layer;
    return [
        element('p', {}, layer.meaning, layer.contour ? ` Contours every ${brief(layer.contour, 'm')}.` : ''),
        ...label ? [ramp(colours, [low, (low + high) / 2, high].map(label))] : [],
        keys([
            ...categories.map((name, i) => key('square', colours[i], name)),
            ...layer.marksLethal ? [key('square', palette.lethal, 'lethal')] : [],
            key('square', palette.unknown, 'unknown'),
            ...moreKeys,
        ]),
    ];
}

/** @param {MapFacts} about @param {import('./map_tiles.js').Tile} tile @param {number} cell
 * @returns {import('./widgets.js').Tip} */
export function describeCell({pyramid, reasons}, tile, cell) {
    const {side, origin} = pyramid, size = pyramid.resolution * 2 ** tile.level;
    const value = Object.fromEntries(Object.entries(tile.planes).map(([name, plane]) => [name, plane[cell]]));
    const rows = [['Place', placeText(origin[0] + (tile.x * side + cell % side + 0.5) * size,
        origin[1] + (tile.y * side + Math.floor(cell / side) + 0.5) * size)]];
    if (tile.level) rows.push(['Worst within', `${distanceText(size)}, ${fixed(100 * value.seen, 0, '%')} seen`]);
    if (Number.isFinite(value.elevation)) {
        rows.push(
            [value.filled ? 'Elevation, filled' : 'Elevation', fixed(value.elevation, 3, 'm')],
            ['Uncertainty', fixed(1000 * value.deviation, 1, 'mm')],
            ['Slope', fixed(value.slope, 1, '°')],
            ['Step', fixed(100 * value.step, 1, 'cm')],
            ['Roughness', fixed(100 * value.roughness, 1, 'cm')],
            ['Clearance', value.clearance === Infinity ? 'open sky' : fixed(value.clearance, 2, 'm')]);
    } else if (Number.isFinite(value.bound)) {
        rows.push(['Elevation', `at most ${fixed(value.bound, 2, 'm')}`]);
    }
    const reason = reasons[value.reason];
    if (!reason) return {title: 'Unknown', remark: 'the cell has not been seen', rows};
    rows.push(['Inflated cost', costText(value.inflated)]);
    const title = `${value.cost === LETHAL_COST ? 'Lethal' : `Cost ${value.cost}`}: ${reason.name}`;
    return {title, remark: reason.meaning, rows};
}
