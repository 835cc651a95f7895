// A playback's side panel and plots: the legend, the list of robots that waited, and values over time.
import {formatShort, durationText, MAX_GRADED_COST} from './numbers.js';
import {Plot} from './plot.js';
import {ACTIVITIES} from './playback_records.js';
import {activityColours, OBSTACLE_COLOUR} from './playback_scene.js';
import {addSection, cssColour, element, key, keys, ramp} from './widgets.js';

/** @typedef {import('./playback_scene.js').Scene} Scene */

const MAX_LISTED = 30; // robots that waited; more would not fit the panel
const STRIP_WIDTH = 200; // pixels
const COUNT_STEPS = 400; // times at which activities are counted; about one for each pixel of a plot

/** The legend lists only what the scene contains.
 * @param {Scene} scene */
export function addSceneLegend(scene) {
    const {palette, records, names} = scene;
    const own = scene.colourOf(0);
    const waited = records.actors.some(a => a.waited);
    const actorKeys = scene.isCrowd
        ? ACTIVITIES.map((name, activity) => key('disc', scene.colourOf(0, activity), name))
        : names.map((name, actor) => key('disc', scene.colourOf(actor), name));
    const symbols = [
        records.moves.times.length && key('line', own, 'way so far'),
        records.plans.times.length && key('dashes', own, 'planned path'),
        records.predictions.times.length && key('line', palette.ink, 'next seconds'),
        records.actors.some(actor => !Number.isNaN(actor.x)) && key('ring', own, 'goal'),
        waited && key('ring', palette.ink, 'waits, or waited here'),
        records.readings.times.length && key('dot', OBSTACLE_COLOUR, 'reading'),
        records.ellipses.times.length && key('ring', own, '95% ellipse'),
        records.obstacles.length && key('square', OBSTACLE_COLOUR, 'obstacle'),
    ];
    addSection('Legend', keys(actorKeys), keys(symbols.flatMap(symbol => symbol || [])));
    if (!scene.ground.tiles.length) return;
    addSection('Cost', element('p', {}, 'How much the ground slows the robot, as known at the time.'),
        ramp(palette.grades, ['0 open', `${MAX_GRADED_COST} slow`]),
        keys([key('square', palette.lethal, 'lethal'), key('square', palette.unknown, 'unknown')]));
}

/** A timeline of an actor's activities. A wait is drawn at full height.
 * @param {Scene} scene @param {number} actor @param {number[]} span */
function activityStrip({records: {moves}, palette}, actor, [start, end]) {
    const strip = element('canvas', {width: STRIP_WIDTH, height: 10});
    const [first, last] = moves.rows(actor);
    const ctx = /** @type {import('./drawing.js').Context} */ (strip.getContext('2d'));
    const scale = STRIP_WIDTH / (end - start);
    ACTIVITIES.forEach((name, activity) => {
        const height = name === 'waiting' ? 10 : 2;
        ctx.fillStyle = cssColour(activityColours(palette)[activity]);
        for (let row = first; row < last; row++) {
            if (moves.fields[3][row] !== activity) continue;
            const left = Math.floor((moves.times[row] - start) * scale);
            const right = Math.ceil(((row + 1 < last ? moves.times[row + 1] : end) - start) * scale);
            ctx.fillRect(left, 5 - height / 2, right - left, height);
        }
    });
    return strip;
}

/** Lists the actors by how long they waited. A click highlights one in the scene.
 * @param {Scene} scene @param {number[]} span @param {() => void} onChoice */
export function addWaitList(scene, span, onChoice) {
    const waiters = scene.records.actors.map(({waited}, actor) => ({waited, actor})).filter(({waited}) => waited > 0);
    if (!waiters.length && scene.records.actors.filter(({x}) => !Number.isNaN(x)).length < 2) return;
    const listed = waiters.sort((a, b) => b.waited - a.waited).slice(0, MAX_LISTED);
    const rows = listed.map(({waited, actor}) => {
        const onclick = () => {
            scene.chosen = scene.chosen === actor ? -1 : actor;
            rows.forEach((row, i) => row.setAttribute('aria-pressed', String(listed[i].actor === scene.chosen)));
            onChoice();
        };
        return element('button', {type: 'button', className: 'waiter', title: scene.names[actor], onclick},
            key('disc', scene.colourOf(actor), scene.names[actor]), activityStrip(scene, actor, span),
            durationText(waited));
    });
    const colours = activityColours(scene.palette);
    const unlisted = waiters.length - listed.length;
    const legend = keys(ACTIVITIES.map((name, i) => key(name === 'waiting' ? 'square' : 'line', colours[i], name)));
    const section = addSection('Who waited', ...rows, rows.length ? legend : element('p', {}, 'Nobody waited.'));
    if (unlisted) section.append(element('p', {}, `${unlisted} more waited less.`));
    section.id = 'waiters';
}

/** The number of actors in each activity, over time.
 * @param {Scene} scene @param {number[]} span */
function activityCounts({records: {moves, actors}, palette}, [start, end]) {
    const times = Float64Array.from({length: COUNT_STEPS + 1}, (_, i) => end - (end - start) * (1 - i / COUNT_STEPS));
    const counts = ACTIVITIES.map(() => new Float64Array(times.length));
    actors.forEach((_, actor) => {
        const [first, last] = moves.rows(actor);
        let next = first;
        for (let i = 0; i < times.length; i++) {
            while (next < last && moves.times[next] <= times[i]) next++;
            if (next > first) counts[moves.fields[3][next - 1]][i]++;
        }
    });
    return ACTIVITIES.map((name, i) => ({name, colour: activityColours(palette)[i], times, values: counts[i]}));
}

/** @param {PlaybackFacts} about @param {Scene} scene @param {number[]} span
 * @param {(time: number, pressed: boolean) => void} onPoint */
export function addScenePlots(about, scene, span, onPoint) {
    const {samples, actors} = scene.records;
    const {series} = scene.palette;
    const plots = [...new Set(about.lines.map(line => line.plot))].map(title => {
        const own = about.lines.flatMap((line, number) => line.plot === title ? [{...line, number}] : []);
        const lines = own.map(({name, number}, i) => {
            const [first, end] = samples.rows(number);
            const times = samples.times.subarray(first, end);
            return {name, colour: series[i % series.length], times, values: samples.fields[0].subarray(first, end)};
        });
        return new Plot(title, own[0].unit, lines, span, onPoint);
    });
    if (actors.filter(({x}) => !Number.isNaN(x)).length > 1) {
        plots.push(new Plot('Robots', '', activityCounts(scene, span), span, onPoint));
    }
    if (about.interval) {
        addSection('Detail', element('p', {}, `Positions were kept up to ${formatShort(about.interval, 's')} apart.`));
    }
    return plots;
}
