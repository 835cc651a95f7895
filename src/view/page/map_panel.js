// The 3D view with its part of the panel. The report of a map and the live view both begin with this.
import {watchGestures} from './gestures.js';
import {drapePlane} from './map_attributes.js';
import {layerLegend, mapLayers} from './map_layers.js';
import {MapView} from './map_view.js';
import {formatShort} from './numbers.js';
import {addSection, addTool, byId, element, key} from './widgets.js';

// An oblique view shows the relief best.
export const INITIAL_HEADING = -0.3; // radians
export const INITIAL_PITCH = 0.7; // radians

/** @param {number} known @param {number} lethal cells @param {number} resolution */
export function areaFacts(known, lethal, resolution) {
    const area = known * resolution ** 2;
    return [
        ['Mapped', area < 1e5 ? formatShort(area, 'm²') : formatShort(area / 1e6, 'km²')],
        ['Lethal', formatShort(100 * lethal / (known || 1), '%')],
    ];
}

/** @param {MapView} view @param {boolean} hasRoute */
function addViewOptions(view, hasRoute) {
    const stretch = element('input', {type: 'range', min: '1', max: '10', step: '0.5', value: '1'});
    const factor = element('output', {}, '×1');
    const route = element('input', {type: 'checkbox', checked: true});
    const update = () => {
        view.camera.stretch = stretch.valueAsNumber;
        view.showsRoute = route.checked;
        factor.value = `×${stretch.value}`;
        view.redraw();
    };
    stretch.oninput = update;
    route.onchange = update;
    const section = addSection('View', element('label', {className: 'option'}, 'Stretch heights', stretch, factor));
    section.id = 'view';
    if (hasRoute) section.append(element('label', {className: 'option'}, route, 'Show the route'));
    addTool('Whole map', () => view.fit(INITIAL_HEADING, INITIAL_PITCH));
    addTool('From above', () => view.fit(0, Math.PI / 2));
    byId('hint').textContent = 'Drag to orbit · Shift-drag or right-drag to pan · Scroll to zoom';
}

/** @param {MapFacts} about @param {Palette} palette @param {import('./map_tiles.js').Pyramid} pyramid
 * @param {number[][] | null} route */
export function showMap(about, palette, pyramid, route) {
    const layers = mapLayers(about, palette);
    const choices = element('div', {className: 'choices'});
    const showLegend = () => {
        const {layer} = view;
        const routeKeys = route ? [key('line', palette.route, 'route')] : [];
        const parts = layerLegend(layer, palette, routeKeys, view.heightOffset);
        legend.replaceChildren(element('h2', {}, layer.name), ...parts);
    };
    const first = layers.find(({plane}) => plane === drapePlane(about.pyramid)) || layers[0];
    const view = new MapView(about, palette, pyramid, first, route || [], showLegend);
    for (const layer of layers) {
        const onchange = () => {
            view.layer = layer;
            showLegend();
            view.redraw();
        };
        const choice = element('input', {type: 'radio', name: 'layer', checked: layer === view.layer, onchange});
        choices.append(element('label', {}, choice, layer.name));
    }
    addSection('Layer', choices);
    const legend = Object.assign(addSection(''), {id: 'legend'});
    showLegend();
    addViewOptions(view, Boolean(route));
    watchGestures(byId('stage'), view);
    return view;
}
