// The report of a map. It connects the 3D view, the plots and the returns to the blocks of the file.
import {readColumns} from './blocks.js';
import {addDropLists, addFramePlots, readSensors, total} from './map_frames.js';
import {addPoseSection} from './map_loops.js';
import {extendRoute} from './map_overlay.js';
import {areaFacts, INITIAL_HEADING, INITIAL_PITCH, showMap} from './map_panel.js';
import {savedPyramid} from './map_tiles.js';
import {distanceText, durationText, rangeOf} from './numbers.js';
import {showFacts} from './widgets.js';

/** @typedef {import('./map_view.js').MapView} MapView */

const MIN_SHOWN_AGE = 0.05; // seconds; less would be rounded to zero

/** @param {SavedMapFacts} about @param {import('./map_frames.js').Sensor[]} sensors */
function mapFacts({pyramid: {resolution, finest}, extent, known, lethal, metres}, sensors) {
    const [start, end] = rangeOf(sensors.map(sensor => sensor.times));
    const facts = [
        ...areaFacts(known, lethal, resolution),
        ['Extent', `${distanceText(extent[2] * resolution)} × ${distanceText(extent[3] * resolution)}`],
        ['Cell', distanceText(resolution) + (finest ? `, shown at ${distanceText(resolution * 2 ** finest)}` : '')],
    ];
    const frames = sensors.reduce((sum, sensor) => sum + total(sensor.frames), 0);
    const drive = [['Route', distanceText(metres)], ['Frames', `${frames} in ${durationText(end - start)}`]];
    return frames > 1 ? [...facts, ...drive] : facts;
}

/** @param {MapView} view @param {SavedMapFacts['traced']} traced @param {Float64Array[][]} frames */
function addSavedReturns({returns}, traced, frames) {
    returns.addSwitch();
    for (const [index, {name, age}] of traced.entries()) {
        returns.addSensor(name);
        returns.setFrame(index, frames[index]);
        if (age > MIN_SHOWN_AGE) returns.setRemark(index, `${durationText(age)} before the end`);
    }
}

/** @param {SavedMapFacts} about @param {Palette} palette */
export async function openMap(about, palette) {
    const sensors = await readSensors(about, palette);
    const route = extendRoute([], await readColumns('route'), about.pyramid.origin);
    const loopEnds = about.poses ? extendRoute([], await readColumns('loops'), about.pyramid.origin) : [];
    const traced = await Promise.all(about.traced.map((_, index) => readColumns(`returns-${index}`)));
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
    view = showMap(about, palette, savedPyramid(about.pyramid), route.length ? route : null);
    view.loopEnds = loopEnds;
    if (about.poses) addPoseSection(about.poses, loopEnds.length / 2);
    if (traced.length) addSavedReturns(view, about.traced, traced);
    if (sensors.length) addDropLists(sensors, about.fates.slice(0, about.dropCauses));
    await view.fit(INITIAL_HEADING, INITIAL_PITCH);
}
