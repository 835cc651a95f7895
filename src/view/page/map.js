// The report of a map: its facts, the choice of layer, and the stage and plots that they steer.
import {watchGestures} from './gestures.js';
import {addDropLists, addFramePlots, readSensors, total} from './map_frames.js';
import {layerLegend, mapLayers} from './map_layers.js';
import {readRoute} from './map_marks.js';
import {MapView} from './map_view.js';
import {brief, distanceText, durationText, rangeOf} from './numbers.js';
import {addSection, addTool, byId, element, key, showFacts} from './widgets.js';

const FIRST_HEADING = -0.3, FIRST_PITCH = 0.7; // radians

/** @param {MapFacts} about @param {import('./map_frames.js').Sensor[]} sensors */
function mapFacts({pyramid: {resolution, finest}, extent, known, lethal, metres}, sensors) {
    const area = known * resolution ** 2, [start, end] = rangeOf(sensors.map(sensor => sensor.times));
    const facts = [
        ['Mapped', area < 1e5 ? brief(area, 'm²') : brief(area / 1e6, 'km²')],
        ['Lethal', brief(100 * lethal / known, '%')],
        ['Extent', `${distanceText(extent[2] * resolution)} × ${distanceText(extent[3] * resolution)}`],
        ['Cell', distanceText(resolution) + (finest ? `, shown at ${distanceText(resolution * 2 ** finest)}` : '')],
    ];
    const frames = sensors.reduce((sum, sensor) => sum + total(sensor.frames), 0);
    const drive = [['Route', distanceText(metres)], ['Frames', `${frames} in ${durationText(end - start)}`]];
    return frames > 1 ? [...facts, ...drive] : facts;
}

/** @param {MapView} view */
function addViewOptions(view) {
    const stretch = element('input', {type: 'range', min: '1', max: '10', step: '0.5', value: '1'});
    const factor = element('output', {}, '×1'), route = element('input', {type: 'checkbox', checked: true});
    stretch.oninput = route.onchange = () => {
        view.camera.stretch = stretch.valueAsNumber;
        view.showsRoute = route.checked;
        factor.value = `×${stretch.value}`;
        view.redraw();
    };
    addSection('View', element('label', {className: 'option'}, 'Stretch heights', stretch, factor),
        ...view.route.length ? [element('label', {className: 'option'}, route, 'Show the route')] : []);
    addTool('Whole map', () => view.fit(FIRST_HEADING, FIRST_PITCH));
    addTool('From above', () => view.fit(0, Math.PI / 2));
    byId('hint').textContent = 'Drag to orbit · Shift-drag or right-drag to pan · Scroll to zoom';
}

/** @param {MapFacts} about @param {Palette} palette */
export async function openMap(about, palette) {
    const sensors = await readSensors(about, palette), route = await readRoute(about.pyramid.origin);
    const layers = mapLayers(about, palette), choices = element('div', {className: 'choices'});
    /** @type {MapView | undefined} */
    let view = undefined;

    // These come first, because they need no WebGL.
    showFacts(mapFacts(about, sensors));
    if (sensors.length) {
        addFramePlots(sensors, palette, place => view && Object.assign(view, {robot: place}).redrawMarks());
    }
    const showLegend = () => {
        const {layer} = shown, routeKeys = route.length ? [key('line', palette.route, 'route')] : [];
        legend.replaceChildren(element('h2', {}, layer.name), ...layerLegend(layer, palette, routeKeys));
    };
    const shown = view = new MapView(about, palette, layers[0], route, showLegend);
    for (const layer of layers) {
        const onchange = () => {
            shown.layer = layer;
            showLegend();
            shown.redraw();
        };
        const choice = element('input', {type: 'radio', name: 'layer', checked: layer === shown.layer, onchange});
        choices.append(element('label', {}, choice, layer.name));
    }
    addSection('Layer', choices);
    const legend = Object.assign(addSection(''), {id: 'legend'});
    showLegend();
    addViewOptions(shown);
    if (sensors.length) addDropLists(sensors, about.drops);
    watchGestures(byId('stage'), shown);
    await shown.fit(FIRST_HEADING, FIRST_PITCH);
}
