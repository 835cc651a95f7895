// The report of a drive, a fleet, a plan or a track: a scene from above that plays over time.
import {watchGestures} from './gestures.js';
import {clamp, costText, durationText, formatFixed, positionText, rangeOf} from './numbers.js';
import {addStageCanvas, clearedContext, onNextFrame} from './drawing.js';
import {Clock} from './playback_clock.js';
import {CostHistory} from './playback_costs.js';
import {Viewport} from './playback_viewport.js';
import {addSceneLegend, addScenePlots, addWaitList} from './playback_panel.js';
import {ACTIVITIES, readRecords} from './playback_records.js';
import {Scene} from './playback_scene.js';
import {addTool, byId, showFacts, showTooltip} from './widgets.js';

const MIN_MARGIN = 12; // metres of map around the paths
const HOVER_PIXELS = 4; // The pointer picks an actor from this far outside its outline.

/** The ranges of x and of y. Readings and actors without a goal are left out, because they may be far away.
 * @param {Scene} scene */
function sceneBounds({records: {moves, plans, actors, obstacles}, ground}) {
    const withGoals = actors.flatMap(({x}, actor) => Number.isNaN(x) ? [] : [moves.rows(actor)]);
    const followed = withGoals.length ? withGoals : [[0, moves.times.length]];
    const pathBounds = /** @type {const} */ (['x', 'y']).map((name, axis) => {
        const edges = [...actors, ...obstacles].flatMap(body =>
            [-1, 1].map(side => body[name] + side * (body.radius || Math.min(body.length, body.width) / 2)));
        const paths = followed.map(([first, end]) => moves.fields[axis].subarray(first, end));
        return rangeOf([...paths, plans.fields[axis], edges]);
    });
    // Only the part of the map around the paths is included.
    const margin = Math.max(MIN_MARGIN, ...pathBounds.map(([low, high]) => (high - low) / 2));
    return pathBounds.map(([low, high], axis) => {
        const mapped = ground.bounds()[axis].filter(Number.isFinite);
        if (low > high) return rangeOf([[low, high], mapped]);
        return rangeOf([[low, high], mapped.map(end => clamp(end, low - margin, high + margin))]);
    });
}

/** The first and the last time.
 * @param {Scene} scene */
function sceneSpan({records: {moves, plans, predictions, readings, ellipses, samples}, ground}) {
    const span = rangeOf([moves, plans, predictions, readings, ellipses, samples, ground.versions].map(t => t.times));
    return span[0] <= span[1] ? span : [0, 0];
}

/** The tooltip for the actor under the pointer, or else for the ground.
 * @param {Scene} scene @param {number[]} pointer @param {number} time @returns {import('./widgets.js').Tooltip} */
function tooltipAt(scene, pointer, time) {
    const {viewport, ground, poses, records: {actors}} = scene;
    const distances = poses.map((pose, actor) => {
        const [x, y] = pose ? viewport.toPixel(pose.x, pose.y) : [Infinity, Infinity];
        return Math.hypot(x - pointer[0], y - pointer[1]) - scene.radiusInPixels(actors[actor]);
    });
    const [minGap] = rangeOf([distances]);
    const actor = distances.indexOf(minGap);
    const pose = poses[actor];
    if (pose && minGap < HOVER_PIXELS) {
        const rows = [['Place', positionText(pose.x, pose.y)]];
        if (Number.isFinite(pose.speed)) rows.push(['Speed', formatFixed(pose.speed, 2, 'm/s')]);
        if (actors[actor].waited) rows.push(['Waited in all', durationText(actors[actor].waited)]);
        return {title: scene.names[actor], remark: ACTIVITIES[pose.activity], rows};
    }
    const [x, y] = viewport.toWorld(pointer);
    const rows = ground.tiles.length ? [['Cost', costText(ground.costAt([x, y], time))]] : [];
    return {title: positionText(x, y), rows};
}

/** @param {PlaybackFacts} about @param {Palette} palette */
export async function openPlayback(about, palette) {
    const viewport = new Viewport();
    const stage = byId('stage');
    const canvas = addStageCanvas();
    const costs = await CostHistory.read(about.ground, palette);
    const scene = new Scene(about, palette, await readRecords(), costs, viewport);
    const span = sceneSpan(scene);
    const bounds = sceneBounds(scene);
    /** @type {number[] | null} */
    let pointer = null;
    let showsAll = true;

    const updateTooltip = () => showTooltip(pointer && tooltipAt(scene, pointer, clock.time), pointer || undefined);
    const redraw = onNextFrame(() => {
        viewport.size = [stage.clientWidth, stage.clientHeight];
        if (showsAll) viewport.fit(bounds);
        scene.draw(clearedContext(canvas), clock.time);
        for (const plot of plots) plot.moveCursor(clock.time);
        updateTooltip();
        stage.setAttribute('aria-busy', 'false');
    });
    /** @type {(all: boolean) => void} */
    const onViewChange = all => {
        showsAll = all;
        redraw();
    };
    const clock = new Clock(span, redraw);

    showFacts(about.facts);
    addSceneLegend(scene);
    addWaitList(scene, span, redraw);
    const plots = addScenePlots(about, scene, span, (time, pressed) => {
        if (pressed) clock.seek(time);
    });
    addTool('Whole scene', () => onViewChange(true));
    stage.classList.toggle('bare', scene.ground.tiles.length === 0);
    byId('hint').textContent = 'Drag to pan · Scroll to zoom · Space to play';
    watchGestures(stage, {
        drag(dx, dy) {
            viewport.pan(dx, dy);
            onViewChange(false);
        },
        zoom(factor, at) {
            viewport.zoom(factor, at);
            onViewChange(false);
        },
        hover(at) {
            pointer = at;
            updateTooltip();
        },
    });
    new ResizeObserver(redraw).observe(stage);
}
