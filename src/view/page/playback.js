// The report of a drive, a fleet, a plan or a track: a scene from above that plays over time.
import {watchGestures} from './gestures.js';
import {clamp, costText, durationText, fixed, placeText, rangeOf} from './numbers.js';
import {addStageCanvas, freshPen, onNextFrame} from './pen.js';
import {Clock} from './playback_clock.js';
import {Ground} from './playback_ground.js';
import {Lens} from './playback_lens.js';
import {addSceneLegend, addScenePlots, addWaiters} from './playback_panel.js';
import {ACTIVITIES, readRecords} from './playback_records.js';
import {Scene} from './playback_scene.js';
import {addTool, byId, showFacts, showTip} from './widgets.js';

const LEAST_MARGIN = 12; // metres

/** The ranges of x and of y. Wild readings and passers-by are left out, because they would shrink the rest.
 * @param {Scene} scene */
function sceneBounds({records: {moves, plans, actors, obstacles}, ground}) {
    const withGoals = actors.flatMap(({x}, actor) => Number.isNaN(x) ? [] : [moves.rows(actor)]);
    const followed = withGoals.length ? withGoals : [[0, moves.times.length]];
    const action = /** @type {const} */ (['x', 'y']).map((name, axis) => {
        const edges = [...actors, ...obstacles].flatMap(body =>
            [-1, 1].map(side => body[name] + side * (body.radius || Math.min(body.length, body.width) / 2)));
        const ways = followed.map(([first, end]) => moves.fields[axis].subarray(first, end));
        return rangeOf([...ways, plans.fields[axis], edges]);
    });
    // Of a large map, only the part around the action is wanted.
    const margin = Math.max(LEAST_MARGIN, ...action.map(([low, high]) => (high - low) / 2));
    return action.map(([low, high], axis) => {
        const mapped = ground.bounds()[axis].filter(Number.isFinite);
        return rangeOf([[low, high], low > high ? mapped : mapped.map(end => clamp(end, low - margin, high + margin))]);
    });
}

/** The first and the last time.
 * @param {Scene} scene */
function sceneSpan({records: {moves, plans, predictions, readings, ellipses, samples}, ground}) {
    const span = rangeOf([moves, plans, predictions, readings, ellipses, samples, ground.versions].map(t => t.times));
    return span[0] <= span[1] ? span : [0, 0];
}

/** The actor under the pointer, or else the ground.
 * @param {Scene} scene @param {number[]} pointer @param {number} time @returns {import('./widgets.js').Tip} */
function describeSpot(scene, pointer, time) {
    const {lens, ground, poses, records: {actors}} = scene;
    const gaps = poses.map((pose, actor) => {
        const [x, y] = pose ? lens.pixel(pose.x, pose.y) : [Infinity, Infinity];
        return Math.hypot(x - pointer[0], y - pointer[1]) - scene.reach(actors[actor]);
    });
    const [least] = rangeOf([gaps]), actor = gaps.indexOf(least), pose = poses[actor];
    if (pose && least < 4) {
        const rows = [['Place', placeText(pose.x, pose.y)]];
        if (Number.isFinite(pose.speed)) rows.push(['Speed', fixed(pose.speed, 2, 'm/s')]);
        if (actors[actor].waited) rows.push(['Waited in all', durationText(actors[actor].waited)]);
        return {title: scene.names[actor], remark: ACTIVITIES[pose.activity], rows};
    }
    const [x, y] = lens.place(pointer);
    const rows = ground.squares.length ? [['Cost', costText(ground.costAt([x, y], time))]] : [];
    return {title: placeText(x, y), rows};
}

/** @param {PlaybackFacts} about @param {Palette} palette */
export async function openPlayback(about, palette) {
    const lens = new Lens(), stage = byId('stage'), canvas = addStageCanvas();
    const scene = new Scene(about, palette, await readRecords(), await Ground.read(about.ground, palette), lens);
    const span = sceneSpan(scene), bounds = sceneBounds(scene);
    /** @type {number[] | null} */
    let pointer = null;
    let showsAll = true;

    const updateTip = () => showTip(pointer && describeSpot(scene, pointer, clock.time), pointer || undefined);
    const redraw = onNextFrame(() => {
        lens.size = [stage.clientWidth, stage.clientHeight];
        if (showsAll) lens.fit(bounds);
        scene.draw(freshPen(canvas), clock.time);
        for (const plot of plots) plot.moveCursor(clock.time);
        updateTip();
        stage.setAttribute('aria-busy', 'false');
    });
    /** @type {(all: boolean) => void} */
    const moved = all => {
        showsAll = all;
        redraw();
    };
    const clock = new Clock(span, redraw);

    showFacts(about.facts);
    addSceneLegend(scene);
    addWaiters(scene, span, redraw);
    const plots = addScenePlots(about, scene, span, (time, pressed) => pressed && clock.seek(time));
    addTool('Whole scene', () => moved(true));
    stage.classList.toggle('bare', scene.ground.squares.length === 0);
    byId('hint').textContent = 'Drag to pan · Scroll to zoom · Space to play';
    watchGestures(stage, {
        drag(across, down) {
            lens.pan(across, down);
            moved(false);
        },
        zoom(factor, at) {
            lens.zoom(factor, at);
            moved(false);
        },
        hover(at) {
            pointer = at;
            updateTip();
        },
    });
    new ResizeObserver(redraw).observe(stage);
}
