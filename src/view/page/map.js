// The report of a map. It builds the panel, and connects it to the 3D view and the plots.
import {watchGestures} from './gestures.js';
import {addDropLists, addFramePlots, readSensors, total} from './map_frames.js';
import {layerLegend, mapLayers} from './map_layers.js';
import {readRoute} from './map_overlay.js';
import {MapView} from './map_view.js';
import {formatShort, distanceText, durationText, rangeOf} from './numbers.js';
import {addSection, addTool, byId, element, key, showFacts} from './widgets.js';

// An oblique view shows the relief best.
const INITIAL_HEADING = -0.3; // radians
const INITIAL_PITCH = 0.7; // radians

/** @param {MapFacts} about @param {import('./map_frames.js').Sensor[]} sensors */
function mapFacts({pyramid: {resolution, finest}, extent, known, lethal, metres}, sensors) {
    const area = known * resolution ** 2;
    const [start, end] = rangeOf(sensors.map(sensor => sensor.times));
    const facts = [
        ['Mapped', area < 1e5 ? formatShort(area, 'm²') : formatShort(area / 1e6, 'km²')],
        ['Lethal', formatShort(100 * lethal / known, '%')],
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
    if (view.route.length) section.append(element('label', {className: 'option'}, route, 'Show the route'));
    addTool('Whole map', () => view.fit(INITIAL_HEADING, INITIAL_PITCH));
    addTool('From above', () => view.fit(0, Math.PI / 2));
    byId('hint').textContent = 'Drag to orbit · Shift-drag or right-drag to pan · Scroll to zoom';
}

/** @param {MapFacts} about @param {Palette} palette */
export async function openMap(about, palette) {
    const sensors = await readSensors(about, palette);
    const route = await readRoute(about.pyramid.origin);
    const layers = mapLayers(about, palette);
    const choices = element('div', {className: 'choices'});
    /** @type {MapView | undefined} */
    let view = undefined;
    const showRobot = (/** @type {number[] | null} */ point) => {
        if (!view) return;
        view.robot = point;
        view.redrawOverlay();
    };

    // These come first, so that a browser without WebGL still shows them.
    showFacts(mapFacts(about, sensors));
    if (sensors.length) addFramePlots(sensors, palette, showRobot);
    const showLegend = () => {
        const {layer} = shown;
        const routeKeys = route.length ? [key('line', palette.route, 'route')] : [];
        legend.replaceChildren(element('h2', {}, layer.name), ...layerLegend(layer, palette, routeKeys));
    };
    const shown = new MapView(about, palette, layers[0], route, showLegend);
    view = shown;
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
    await shown.fit(INITIAL_HEADING, INITIAL_PITCH);
}
