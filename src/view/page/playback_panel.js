// Beside and under a playback: its legend, who waited, and its plots.
import {brief, durationText, HIGHEST_GRADE} from './numbers.js';
import {Plot} from './plot.js';
import {ACTIVITIES} from './playback_records.js';
import {activityColours, OBSTACLE_COLOUR} from './playback_scene.js';
import {addSection, css, element, key, keys, ramp} from './widgets.js';

/** @typedef {import('./playback_scene.js').Scene} Scene */

const MOST_WAITERS = 30, STRIP_STEPS = 200, CENSUS_STEPS = 400;

/** Shows only what the scene holds.
 * @param {Scene} scene */
export function addSceneLegend(scene) {
    const {palette, records, names} = scene, own = scene.colourOf(0), waited = records.actors.some(a => a.waited);
    const who = scene.isCrowd ? ACTIVITIES.map((name, activity) => key('disc', scene.colourOf(0, activity), name)) :
        names.map((name, actor) => key('disc', scene.colourOf(actor), name));
    const signs = [
        records.moves.times.length && key('line', own, 'way so far'),
        records.plans.times.length && key('dashes', own, 'planned path'),
        records.predictions.times.length && key('line', palette.ink, 'next seconds'),
        records.actors.some(actor => !Number.isNaN(actor.x)) && key('ring', own, 'goal'),
        waited && key('ring', palette.ink, 'waits, or waited here'),
        records.readings.times.length && key('dot', OBSTACLE_COLOUR, 'reading'),
        records.ellipses.times.length && key('ring', own, '95% ellipse'),
        records.obstacles.length && key('square', OBSTACLE_COLOUR, 'obstacle'),
    ];
    addSection('Legend', keys(who), keys(signs.flatMap(sign => sign || [])));
    if (!scene.ground.squares.length) return;
    addSection('Cost', element('p', {}, 'How much the ground slows the robot, as known at the time.'),
        ramp(palette.grades, ['0 open', `${HIGHEST_GRADE} slow`]),
        keys([key('square', palette.lethal, 'lethal'), key('square', palette.unknown, 'unknown')]));
}

/** What an actor did, from left to right; a wait is drawn at full height.
 * @param {Scene} scene @param {number} actor @param {number[]} span */
function activityStrip({records: {moves}, palette}, actor, [start, end]) {
    const strip = element('canvas', {width: STRIP_STEPS, height: 10}), [first, last] = moves.rows(actor);
    const pen = /** @type {import('./pen.js').Pen} */ (strip.getContext('2d')), scale = STRIP_STEPS / (end - start);
    ACTIVITIES.forEach((name, activity) => {
        const height = name === 'waiting' ? 10 : 2;
        pen.fillStyle = css(activityColours(palette)[activity]);
        for (let row = first; row < last; row++) {
            if (moves.fields[3][row] !== activity) continue;
            const left = Math.floor((moves.times[row] - start) * scale);
            const right = Math.ceil(((row + 1 < last ? moves.times[row + 1] : end) - start) * scale);
            pen.fillRect(left, 5 - height / 2, right - left, height);
        }
    });
    return strip;
}

/** The longest waits first. A click makes that actor stand out.
 * @param {Scene} scene @param {number[]} span @param {() => void} onChoice */
export function addWaiters(scene, span, onChoice) {
    const waiters = scene.records.actors.map(({waited}, actor) => ({waited, actor})).filter(({waited}) => waited > 0);
    if (!waiters.length && scene.records.actors.filter(({x}) => !Number.isNaN(x)).length < 2) return;
    const listed = waiters.sort((a, b) => b.waited - a.waited).slice(0, MOST_WAITERS);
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
    const colours = activityColours(scene.palette), unlisted = waiters.length - listed.length;
    const legend = keys(ACTIVITIES.map((name, i) => key(name === 'waiting' ? 'square' : 'line', colours[i], name)));
    const section = addSection('Who waited', ...rows, rows.length ? legend : element('p', {}, 'Nobody waited.'));
    if (unlisted) section.append(element('p', {}, `${unlisted} more waited less.`));
    section.id = 'waiters';
}

/** How many actors do what, over time.
 * @param {Scene} scene @param {number[]} span */
function census({records: {moves, actors}, palette}, [start, end]) {
    const times = Float64Array.from({length: CENSUS_STEPS + 1}, (_, i) => end - (end - start) * (1 - i / CENSUS_STEPS));
    const counts = ACTIVITIES.map(() => new Float64Array(times.length));
    actors.forEach((_, actor) => {
        const [first, last] = moves.rows(actor);
        for (let i = 0, next = first; i < times.length; i++) {
            while (next < last && moves.times[next] <= times[i]) next++;
            if (next > first) counts[moves.fields[3][next - 1]][i]++;
        }
    });
    return ACTIVITIES.map((name, i) => ({name, colour: activityColours(palette)[i], times, values: counts[i]}));
}

/** @param {PlaybackFacts} about @param {Scene} scene @param {number[]} span
 * @param {(time: number, pressed: boolean) => void} onPoint */
export function addScenePlots(about, scene, span, onPoint) {
    const {samples, actors} = scene.records, {series} = scene.palette;
    const plots = [...new Set(about.lines.map(line => line.plot))].map(title => {
        const own = about.lines.flatMap((line, number) => line.plot === title ? [{...line, number}] : []);
        const lines = own.map(({name, number}, i) => {
            const [first, end] = samples.rows(number), times = samples.times.subarray(first, end);
            return {name, colour: series[i % series.length], times, values: samples.fields[0].subarray(first, end)};
        });
        return new Plot(title, own[0].unit, lines, span, onPoint);
    });
    if (actors.filter(({x}) => !Number.isNaN(x)).length > 1) {
        plots.push(new Plot('Robots', '', census(scene, span), span, onPoint));
    }
    if (about.interval) {
        addSection('Detail', element('p', {}, `Positions were kept up to ${brief(about.interval, 's')} apart.`));
    }
    return plots;
}
