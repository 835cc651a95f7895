// The layers that can colour the terrain, their legends, and a cell's tooltip.
import {attributeLayers, attributeRows} from './map_attributes.js';
import {
    costText, distanceText, formatFixed, formatShort, LETHAL_COST, MAX_GRADED_COST, positionText,
} from './numbers.js';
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
 * @property {(planes: Record<string, Float32Array>, cell: number) => number} [colourAt] as 0xRRGGBB, without a ramp
 */

const MAX_DEVIATION = 0.03; // metres at the end of the scale; about the noise of a single return
const MAX_GROWTH = 1; // metres at the end of the scale; few robots push through more
const MAX_DENSITY = 40; // percent at the end of the scale; what stops more rays counts as solid
const HEIGHT_SOURCES = ['measured', 'filled', 'assumed']; // the values of the filled layer

/** @param {MapFacts} about @param {Palette} palette @returns {Layer[]} */
export function mapLayers({limits, reasons, pyramid}, palette) {
    /** @type {(plane: string, top: number, unit: string, scale?: number) => Omit<Layer, 'name' | 'meaning'>} */
    const continuous = (plane, top, unit, scale = 1) => ({
        plane, colours: palette.grades, range: [0, top],
        label: value => (value === top && unit ? '≥ ' : '') + formatShort(value * scale, unit),
    });
    /** @type {(plane: string, categories: string[]) => Omit<Layer, 'name' | 'meaning'>} */
    const categorical = (plane, categories) => ({
        plane, categories, range: [0, categories.length - 1],
        // Many colour-blind readers cannot tell the fourth series colour from the third. It would fall on obstacles,
        // which are lethal, so those take the lethal colour.
        colours: [palette.grades[0], ...palette.series].slice(0, categories.length)
            .map((colour, i) => categories[i] === 'obstacle' ? palette.lethal : colour),
    });
    const heights = {
        plane: 'elevation', colours: palette.heights, range: [0, 0],
        label: (/** @type {number} */ value) => formatFixed(value, 2, 'm'),
    };
    return [
        {name: 'Terrain', meaning: 'Elevation, with the cells that the robot must keep off.', ...heights,
            marksLethal: true},
        {name: 'Elevation', meaning: 'The top of what stands on the ground, or the ground under an overhang.',
            ...heights},
        {name: 'Cost', meaning: 'How much the ground slows the robot: 0 is open.',
            ...continuous('cost', MAX_GRADED_COST, ''), marksLethal: true},
        {name: 'Inflated cost', meaning: 'The cost, raised near lethal cells.',
            ...continuous('inflated', MAX_GRADED_COST, ''), marksLethal: true},
        {name: 'Reason', meaning: 'What adds most to the cost.',
            ...categorical('reason', reasons.map(each => each.name))},
        {name: 'Slope', meaning: "Of the ground around the cell. The scale ends at the robot's limit.",
            ...continuous('slope', limits.slope, '°')},
        {name: 'Step', meaning: "The range of heights around the cell. The scale ends at the robot's limit.",
            ...continuous('step', limits.step, 'cm', 100)},
        {name: 'Roughness', meaning: "The scatter of heights around the cell. The scale ends at the robot's limit.",
            ...continuous('roughness', limits.roughness, 'cm', 100)},
        {name: 'Clearance',
            meaning: `Up to what hangs over the cell. The robot needs ${formatShort(limits.height, 'm')}.`,
            ...continuous('clearance', 2 * limits.height, 'm'), colours: [...palette.grades].reverse()},
        {name: 'Growth', meaning: 'The height of grass or other soft growth over the soil.',
            ...continuous('growth', MAX_GROWTH, 'cm', 100)},
        {name: 'Growth density', meaning: 'The share of the rays that one cell of it stops.',
            ...continuous('density', MAX_DENSITY, '%')},
        {name: 'Uncertainty', meaning: 'The standard deviation of the elevation.',
            ...continuous('deviation', MAX_DEVIATION, 'mm', 1000)},
        {name: 'Filled',
            meaning: 'Whether the elevation was measured, comes from the cells around, or is assumed under the robot.',
            ...categorical('filled', HEIGHT_SOURCES)},
        ...attributeLayers(pyramid, palette),
    ];
}

/** @param {Layer} layer @param {Palette} palette @param {Node[]} moreKeys @param {number} heightOffset */
export function layerLegend(layer, palette, moreKeys, heightOffset) {
    const {colours, label, categories = []} = layer;
    const [low, high] = layer.range.map(value => value + (layer.plane === 'elevation' ? heightOffset : 0));
    return [
        element('p', {}, layer.meaning, layer.contour ? ` Contours every ${formatShort(layer.contour, 'm')}.` : ''),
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
 * @param {number} heightOffset @returns {import('./widgets.js').Tooltip} */
export function describeCell({pyramid, reasons}, tile, cell, heightOffset) {
    const {side, origin} = pyramid;
    const size = pyramid.resolution * 2 ** tile.level;
    const value = Object.fromEntries(Object.entries(tile.planes).map(([name, plane]) => [name, plane[cell]]));
    const x = origin[0] + (tile.x * side + cell % side + 0.5) * size;
    const y = origin[1] + (tile.y * side + Math.floor(cell / side) + 0.5) * size;
    const rows = [['Place', positionText(x, y)]];
    if (tile.level) rows.push(['Worst within', `${distanceText(size)}, ${formatFixed(100 * value.seen, 0, '%')} seen`]);
    if (Number.isFinite(value.elevation)) {
        const label = value.filled ? `Elevation, ${HEIGHT_SOURCES[value.filled]}` : 'Elevation';
        rows.push(
            [label, formatFixed(value.elevation + heightOffset, 3, 'm')],
            ['Uncertainty', formatFixed(1000 * value.deviation, 1, 'mm')],
            ['Slope', formatFixed(value.slope, 1, '°')],
            ['Step', formatFixed(100 * value.step, 1, 'cm')],
            ['Roughness', formatFixed(100 * value.roughness, 1, 'cm')],
            ['Clearance', value.clearance === Infinity ? 'open sky' : formatFixed(value.clearance, 2, 'm')]);
        if (value.growth) rows.push(['Growth', formatFixed(100 * value.growth, 0, 'cm')]);
    } else if (Number.isFinite(value.bound)) {
        rows.push(['Elevation', `at most ${formatFixed(value.bound + heightOffset, 2, 'm')}`]);
    }
    rows.push(...attributeRows(pyramid, value));
    const reason = reasons[value.reason];
    if (!reason) return {title: 'Unknown', remark: 'the cell has not been seen', rows};
    rows.push(['Inflated cost', costText(value.inflated)]);
    const title = `${value.cost === LETHAL_COST ? 'Lethal' : `Cost ${value.cost}`}: ${reason.name}`;
    return {title, remark: reason.meaning, rows};
}
