// Reads what src/view/report_playback.c recorded, and gives an actor's pose at any time.
import {readColumns} from './blocks.js';
import {indexAt} from './numbers.js';

export const ACTIVITIES = ['moving', 'waiting', 'arrived'];
export const WAITING = 1;

/** @typedef {{x: number, y: number, yaw: number}} Placement */
/** @typedef {Placement & {length: number, width: number, radius: number, waited: number}} Body */
/** @typedef {Placement & {activity: number, speed: number, row: number}} Pose */
/** @typedef {Awaited<ReturnType<typeof readRecords>>} Records */

/** The numbered lists of src/view/report_timelines.h, one after another in shared columns. */
export class Timelines {
    /** @param {Float64Array[]} columns */
    constructor([lengths, times, ...fields]) {
        this.times = times;
        this.fields = fields;
        this.starts = new Uint32Array(lengths.length + 1);
        lengths.forEach((length, list) => {
            this.starts[list + 1] = this.starts[list] + length;
        });
    }

    /** A list's rows up to a time: the first, and the one past the last.
     * @param {number} list */
    rows(list, until = Infinity) {
        if (list + 1 >= this.starts.length) return [0, 0];
        return [this.starts[list], indexAt(this.times, until, this.starts[list], this.starts[list + 1]) + 1];
    }

    /** The rows that share a list's latest time up to `time`.
     * @param {number} list @param {number} time */
    latestRows(list, time) {
        const [first, end] = this.rows(list, time);
        let start = end;
        while (start > first && this.times[start - 1] === this.times[end - 1]) start--;
        return [start, end];
    }
}

/** @param {string} name @returns {Promise<Body[]>} */
async function readBodies(name) {
    const [xs, ys, yaws, lengths, widths, radii, waits] = await readColumns(name);
    return Array.from(xs, (x, i) =>
        ({x, y: ys[i], yaw: yaws[i], length: lengths[i], width: widths[i], radius: radii[i], waited: waits[i]}));
}

/** The x, y and yaw of an actor's Body are its goal. */
export async function readRecords() {
    const names = ['moves', 'plans', 'predictions', 'readings', 'ellipses', 'samples'];
    const [moves, plans, predictions, readings, ellipses, samples] =
        await Promise.all(names.map(async name => new Timelines(await readColumns(name))));
    const actors = await readBodies('actors');
    const obstacles = await readBodies('obstacles');
    return {actors, obstacles, moves, plans, predictions, readings, ellipses, samples};
}

/** Interpolates between the recorded moves. The result is null before the actor's first move.
 * @param {Timelines} moves @param {number} actor @param {number} time @returns {Pose | null} */
export function poseAt(moves, actor, time) {
    const [first, end] = moves.rows(actor, time);
    const row = end - 1;
    if (first === end) return null;
    const {times, fields: [xs, ys, yaws, activities]} = moves;
    const next = Math.min(end, moves.starts[actor + 1] - 1);
    const seconds = times[next] - times[row] || Infinity;
    const fraction = (time - times[row]) / seconds;
    const dx = xs[next] - xs[row];
    const dy = ys[next] - ys[row];
    const turn = yaws[next] - yaws[row];
    return {
        x: xs[row] + fraction * dx, y: ys[row] + fraction * dy,
        yaw: yaws[row] + fraction * Math.atan2(Math.sin(turn), Math.cos(turn)),
        activity: activities[row], speed: next > row ? Math.hypot(dx, dy) / seconds : NaN, row,
    };
}
