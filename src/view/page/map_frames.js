// Plots and lists of the frames' statistics, from src/view/report_history.h.
import {readColumns} from './blocks.js';
import {formatShort, indexAt, rangeOf} from './numbers.js';
import {Plot} from './plot.js';
import {addSection, element, pairs} from './widgets.js';

/** @typedef {Awaited<ReturnType<typeof readSensors>>[number]} Sensor */

/** @param {Float64Array} values */
export function total(values) {
    return values.reduce((sum, value) => sum + value, 0);
}

/** @param {SavedMapFacts} about @param {Palette} palette */
export async function readSensors(about, palette) {
    const columns = await readColumns('history');
    const fields = columns.length / about.sensors.length;
    // The order of the columns is that of src/view/report_map.c.
    return about.sensors.map((name, i) => {
        const [times, xs, ys, heightErrors, milliseconds, slowest, frames, returns, ...dropped] =
            columns.slice(i * fields, (i + 1) * fields);
        const colour = palette.series[i % palette.series.length];
        return {name, colour, times, xs, ys, heightErrors, milliseconds, slowest, frames, returns, dropped};
    });
}

/** @param {Sensor} sensor */
function frameTimeLines({name, colour, times, milliseconds, slowest, frames}) {
    // Frames from before a mapping was resumed have no time.
    const mean = {name, colour, times, values: milliseconds.map((sum, i) => sum / frames[i] || NaN)};
    if (frames[0] === 1) return [mean];
    // A row holds several frames, so the slowest gets a line of its own.
    const pale = colour.map(part => 255 - 0.35 * (255 - part));
    return [{name: 'slowest', colour: pale, times, values: slowest.map(time => time || NaN)}, mean];
}

/** @param {Sensor[]} sensors @param {Palette} palette
 * @param {(point: number[] | null) => void} onPoint where the robot was at the time under the pointer */
export function addFramePlots(sensors, palette, onPoint) {
    const busiest = sensors.reduce((a, b) => total(a.frames) >= total(b.frames) ? a : b);
    const span = rangeOf(sensors.map(sensor => sensor.times));
    const onHover = (/** @type {number} */ time) => {
        const row = Math.max(0, indexAt(busiest.times, time));
        for (const plot of plots) plot.moveCursor(time);
        onPoint(Number.isNaN(time) ? null : [busiest.xs[row], busiest.ys[row]]);
    };
    const correction = {
        name: "taken off the odometry's height", colour: palette.ink, times: busiest.times,
        values: busiest.heightErrors.map(metres => 100 * metres),
    };
    const percentages = sensors.map(({name, colour, times, returns, dropped}) => ({
        name, colour, times,
        values: returns.map((all, i) => 100 * dropped.reduce((sum, cause) => sum + cause[i], 0) / all),
    }));
    const plots = [
        new Plot('Height correction', 'cm', [correction], span, onHover),
        new Plot('Dropped returns', '%', percentages, span, onHover),
        new Plot('Frame time', 'ms', sensors.flatMap(frameTimeLines), span, onHover),
    ];
}

/** @param {Sensor[]} sensors @param {Label[]} drops */
export function addDropLists(sensors, drops) {
    addSection('Returns of the whole drive', ...sensors.map(({name, returns, dropped}) => {
        const percentages = dropped.map(cause => 100 * total(cause) / (total(returns) || 1));
        const causes = drops.map((label, i) => ({...label, percent: percentages[i]}))
            .filter(cause => cause.percent > 0);
        causes.sort((a, b) => b.percent - a.percent);
        const list = pairs(causes.map(cause => [cause.name.replace('_', ' '), formatShort(cause.percent, '%')]));
        causes.forEach((cause, i) => list.children[i].setAttribute('title', `These returns ${cause.meaning}.`));
        const used = total(returns) ? percentages.reduce((remaining, percent) => remaining - percent, 100) : 0;
        return element('details', {}, element('summary', {}, `${name}: ${formatShort(used, '%')} used`), list);
    }));
}
