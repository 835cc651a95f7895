// The parts of the page around the scene. All text is added as text nodes, so a user's text is never markup.
import {clamp} from './numbers.js';

/** @typedef {'square' | 'disc' | 'dot' | 'ring' | 'line' | 'dashes'} KeyShape */
/** @typedef {{title: string, remark?: string, rows: string[][]}} Tooltip */

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** @param {Colour} colour */
export function cssColour(colour, opacity = 1) {
    return `rgba(${colour.join(', ')}, ${opacity})`;
}

/** @param {(Node | string)[][]} rows names and values */
function definitions(rows) {
    return rows.map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value)));
}

/** @param {(Node | string)[][]} rows */
export function pairs(rows) {
    return element('dl', {className: 'pairs'}, ...definitions(rows));
}

/** @param {string[][]} facts */
export function showFacts(facts) {
    byId('facts').replaceChildren(...definitions(facts));
}

/** Shows a notice, unless a failure is already shown.
 * @param {string} text empty for none */
export function showNotice(text) {
    const notice = byId('notice');
    if (!notice.classList.contains('failure')) notice.textContent = text;
}

/** @param {unknown} error */
export function showFailure(error) {
    showNotice(`This report cannot be shown in full: ${error instanceof Error ? error.message : error}.`);
    byId('notice').classList.add('failure');
    byId('stage').setAttribute('aria-busy', 'false');
}

/** Shows the tooltip beside the pointer, on the side that has room.
 * @param {Tooltip | null} tip @param {number[]} pointer */
export function showTooltip(tip, [x, y] = [0, 0]) {
    const box = byId('tip');
    const stage = byId('stage');
    const gap = 16;
    box.hidden = !tip;
    if (!tip) return;
    box.replaceChildren(element('b', {}, tip.title), element('p', {}, tip.remark || ''), pairs(tip.rows));
    const fitsRight = x + gap + box.offsetWidth < stage.clientWidth;
    box.style.left = `${fitsRight ? x + gap : x - gap - box.offsetWidth}px`;
    box.style.top = `${clamp(y + gap, 0, stage.clientHeight - box.offsetHeight - 4)}px`;
}

/** @param {string} heading @param {Node[]} children */
export function addSection(heading, ...children) {
    return byId('panel').appendChild(element('section', {}, element('h2', {}, heading), ...children));
}

/** @param {string} name @param {() => void} onclick */
export function addTool(name, onclick) {
    byId('tools').append(element('button', {type: 'button', onclick}, name));
}

/** @param {KeyShape} shape @param {Colour} colour @param {(Node | string)[]} name */
export function key(shape, colour, ...name) {
    const sign = element('i', {className: shape});
    sign.style.color = cssColour(colour);
    return element('span', {className: 'key'}, sign, ...name);
}

/** @param {Node[]} list */
export function keys(list) {
    return element('div', {className: 'keys'}, ...list);
}

/** @param {Colour[]} colours @param {string[]} labels spread evenly under it */
export function ramp(colours, labels) {
    const bar = element('div', {className: 'ramp'});
    bar.style.background = `linear-gradient(to right, ${colours.map(colour => cssColour(colour)).join(', ')})`;
    const ticks = labels.map(label => element('span', {}, label));
    return element('div', {}, bar, element('div', {className: 'ticks'}, ...ticks));
}
