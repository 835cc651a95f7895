// The layers that the rig asked for: colour, classes and numbers. src/view/report_attributes.c writes them.
import {formatFixed, LETHAL_COST} from './numbers.js';

/** @typedef {import('./map_layers.js').Layer} Layer */

const RARE_CLASS = [200, 200, 200]; // the colour of the classes that are not listed

/** @param {number[]} colour */
function packColour([red, green, blue]) {
    return red << 16 | green << 8 | blue;
}

/** @param {AttributeFacts} attribute @param {number} id */
function classText({classes}, id) {
    const found = classes.find(each => each.id === id);
    const name = found && found.name ? `${found.name} (${id})` : String(id);
    if (!found || !found.cost) return name;
    return `${name}, ${found.cost === LETHAL_COST ? 'lethal' : `cost ${found.cost}`}`;
}

/** `steps` is a value as its plane holds it.
 * @param {AttributeFacts} attribute @param {number} steps */
function numberText({type, step}, steps) {
    if (type === 'confidence') return formatFixed(100 * steps * step, 0, '%');
    return String(Number((Math.round(steps) * step).toPrecision(7)));
}

/** @param {AttributeFacts} attribute @param {Palette} palette @returns {Layer} */
function layerOf(attribute, palette) {
    const {name, type, planes: names, step, range, classes} = attribute;
    const common = {name, plane: names[0], colours: palette.grades, range: [0, 1]};
    if (type === 'colour') {
        return {...common, meaning: 'The mean colour of what was seen in each cell.',
            colourAt: (planes, cell) => packColour(names.map(channel => planes[channel][cell]))};
    }
    if (type === 'class') {
        const colours = new Map(classes.map(({id, colour}) => [id, packColour(colour)]));
        const isAllListed = classes.reduce((sum, {share}) => sum + share, 0) > 0.9999 || !classes.length;
        return {...common, meaning: 'The class that got the most votes in each cell, the commonest first.',
            colours: [...classes.map(each => each.colour), RARE_CLASS],
            categories: [...classes.map(({id}) => classText(attribute, id)), ...isAllListed ? [] : ['others']],
            colourAt: (planes, cell) => colours.get(planes[names[0]][cell]) || packColour(RARE_CLASS)};
    }
    return {...common, range: range.map(value => value / step), label: steps => numberText(attribute, steps),
        meaning: type === 'confidence' ? "The share of a cell's votes that went to its class."
            : 'The mean of the values in each cell.'};
}

/** @param {PyramidFacts} facts @param {Palette} palette */
export function attributeLayers({attributes = []}, palette) {
    return attributes.map(attribute => layerOf(attribute, palette));
}

/** The plane of the first colour, which drapes the terrain when the page opens.
 * @param {PyramidFacts} facts */
export function drapePlane({attributes = []}) {
    const colour = attributes.find(({type}) => type === 'colour');
    return colour ? colour.planes[0] : '';
}

/** The rows of a cell's tooltip.
 * @param {PyramidFacts} facts @param {Record<string, number>} value of each plane */
export function attributeRows({attributes = []}, value) {
    return attributes.filter(({planes}) => !Number.isNaN(value[planes[0]])).map(attribute => {
        const {name, type, planes} = attribute;
        if (type === 'colour') return [name, planes.map(channel => value[channel]).join(', ')];
        return [name, (type === 'class' ? classText : numberText)(attribute, value[planes[0]])];
    });
}
