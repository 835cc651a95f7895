// Draws one moment of a playback from above.
import {multiples} from './numbers.js';
import {caption, circle, drawScale, fill, scaleMetres, stroke, trace} from './pen.js';
import {poseAt, WAITING} from './playback_records.js';
import {css} from './widgets.js';

/** @typedef {import('./pen.js').Pen} Pen */
/** @typedef {import('./playback_records.js').Body} Body */
/** @typedef {import('./playback_records.js').Pose} Pose */

// With more actors than these, only the chosen one has its name and waits marked; the colours tell what each does; and
// only the chosen one has a trail.
const MOST_NAMED = 7, MOST_COLOURED = 21, MOST_TRAILED = 2000;

export const OBSTACLE_COLOUR = [108, 114, 126];
const ELLIPSE_95 = Math.sqrt(-2 * Math.log(0.05)); // standard deviations
const MOST_TRAIL_ROWS = 60000, MARK_PIXELS = 4.5;

/** Of moving, waiting and arrived.
 * @param {Palette} palette */
export function activityColours({series}) {
    return [series[0], series[1], series[2]];
}

export class Scene {
    /** @param {PlaybackFacts} about @param {Palette} palette
     * @param {import('./playback_records.js').Records} records
     * @param {import('./playback_ground.js').Ground} ground @param {import('./playback_lens.js').Lens} lens */
    constructor(about, palette, records, ground, lens) {
        this.names = about.names;
        this.palette = palette;
        this.records = records;
        this.ground = ground;
        this.lens = lens;
        this.isCrowd = about.names.length > MOST_COLOURED;
        this.chosen = -1; // the actor that stands out
        /** @type {(Pose | null)[]} as last drawn */
        this.poses = [];
    }

    /** @param {number} actor */
    colourOf(actor, activity = 0) {
        return this.isCrowd ? activityColours(this.palette)[activity] : this.palette.series[actor];
    }

    /** @param {number} actor */
    isNamed(actor) {
        return this.chosen < 0 ? this.names.length <= MOST_NAMED : actor === this.chosen;
    }

    /** Pixels from a body's middle to its farthest edge.
     * @param {Body} body */
    reach({length, width, radius}) {
        const pixels = (length ? Math.hypot(length, width) / 2 : radius) * this.lens.scale;
        return pixels ? Math.max(pixels, this.isCrowd ? 1.8 : 3) : MARK_PIXELS;
    }

    /** Begins a path.
     * @param {Pen} pen @param {Body} body @param {import('./playback_records.js').Placement} at */
    outline(pen, body, {x, y, yaw}, pointed = false) {
        if (!body.length || this.reach(body) < 4) return circle(pen, this.lens.pixel(x, y), this.reach(body));
        const ahead = body.length / 2, aside = body.width / 2, cos = Math.cos(yaw), sin = Math.sin(yaw);
        const shoulder = pointed ? ahead - Math.min(ahead, aside) / 2 : ahead;
        const corners = [[-ahead, aside], [shoulder, aside], [ahead, 0], [shoulder, -aside], [-ahead, -aside]];
        pen.beginPath();
        for (const [u, v] of corners) {
            const [across, down] = this.lens.pixel(x + u * cos - v * sin, y + u * sin + v * cos);
            pen.lineTo(across, down);
        }
        return pen.closePath();
    }

    /** @param {Pen} pen */
    drawGrid(pen) {
        const [xs, ys] = this.lens.bounds(), step = scaleMetres(this.lens.scale), colour = css(this.palette.ink, 0.07);
        for (const x of multiples(xs[0], xs[1], step)) {
            trace(pen, 0, 2, end => this.lens.pixel(x, ys[end]));
            stroke(pen, colour, 1);
        }
        for (const y of multiples(ys[0], ys[1], step)) {
            trace(pen, 0, 2, end => this.lens.pixel(xs[end], y));
            stroke(pen, colour, 1);
        }
    }

    /** @param {Pen} pen @param {number} actor @param {number} time */
    drawReadings(pen, actor, time) {
        const {readings} = this.records, [first, end] = readings.rows(actor, time), [xs, ys] = readings.fields;
        pen.fillStyle = css(this.palette.ink, 0.35);
        for (let row = first; row < end; row++) {
            const [x, y] = this.lens.pixel(xs[row], ys[row]);
            pen.fillRect(x - 1.25, y - 1.25, 2.5, 2.5);
        }
    }

    /** From a dot, with a ring wherever a wait began.
     * @param {Pen} pen @param {number} actor @param {Pose} pose */
    drawTrail(pen, actor, pose) {
        const {moves, actors} = this.records, [xs, ys, , activities] = moves.fields, chosen = actor === this.chosen;
        if (!chosen && actors.length > MOST_TRAILED) return;
        const faint = !chosen && (this.isCrowd || this.chosen >= 0), first = moves.starts[actor], end = pose.row + 1;
        const stride = chosen ? 1 : Math.ceil((end - first) * actors.length / MOST_TRAIL_ROWS);
        const count = Math.ceil((end - first) / stride);
        const pixelOf = (/** @type {number} */ row) => this.lens.pixel(xs[row], ys[row]);
        trace(pen, 0, count + 1, i => i < count ? pixelOf(first + i * stride) : this.lens.pixel(pose.x, pose.y));
        stroke(pen, css(this.colourOf(actor), faint ? Math.min(0.25, 50 / actors.length) : 0.85), faint ? 1 : 2);
        if (!this.isNamed(actor)) return;
        circle(pen, pixelOf(first), 3);
        fill(pen, css(this.colourOf(actor)));
        for (let row = first; row < end; row++) {
            if (activities[row] !== WAITING || (row > first && activities[row - 1] === WAITING)) continue;
            circle(pen, pixelOf(row), 3.5);
            fill(pen, 'white');
            stroke(pen, css(this.palette.ink), 1.5);
        }
    }

    /** The goal, and the paths towards it.
     * @param {Pen} pen @param {number} actor @param {number} time */
    drawIntent(pen, actor, time) {
        const {plans, predictions, actors} = this.records, body = actors[actor], colour = this.colourOf(actor);
        for (const paths of [plans, predictions]) {
            const [start, end] = paths.moment(actor, time), [xs, ys] = paths.fields;
            if (start === end) continue;
            trace(pen, start, end, row => this.lens.pixel(xs[row], ys[row]));
            if (paths === plans) stroke(pen, css(colour), 1.5, [5, 5]);
            else stroke(pen, css(this.palette.ink), 2.5);
        }
        if (Number.isNaN(body.x)) return;
        this.outline(pen, body, body, true);
        stroke(pen, css(colour, this.isCrowd && actor !== this.chosen ? 0.25 : 0.9), this.isCrowd ? 1 : 1.5);
    }

    /** @param {Pen} pen @param {number} actor @param {Pose} pose @param {number} time */
    drawUncertainty(pen, actor, pose, time) {
        const {ellipses} = this.records, [first, end] = ellipses.rows(actor, time);
        if (first === end) return;
        const [major, minor, angle] = ellipses.fields.map(field => field[end - 1]);
        const [x, y] = this.lens.pixel(pose.x, pose.y), scale = ELLIPSE_95 * this.lens.scale;
        pen.beginPath();
        pen.ellipse(x, y, major * scale, minor * scale, -angle, 0, 2 * Math.PI);
        fill(pen, css(this.colourOf(actor), 0.18));
        stroke(pen, css(this.colourOf(actor)), 1);
    }

    /** A waiting actor is ringed, so that colour is not the only sign.
     * @param {Pen} pen @param {number} actor @param {Pose} pose */
    drawActor(pen, actor, pose) {
        const body = this.records.actors[actor], reach = this.reach(body), [x, y] = this.lens.pixel(pose.x, pose.y);
        this.outline(pen, body, pose, true);
        fill(pen, css(this.colourOf(actor, pose.activity)));
        if (reach > 3) stroke(pen, 'white', 1);
        if (pose.activity === WAITING && reach > 2) {
            circle(pen, [x, y], reach + (this.isCrowd ? 1 : 3));
            stroke(pen, css(this.palette.ink), this.isCrowd ? 1 : 2);
        }
    }

    /** Leaves out a name that would cover another.
     * @param {Pen} pen */
    drawNames(pen) {
        /** @type {number[][]} */
        const taken = [];
        this.poses.forEach((pose, actor) => {
            if (!pose || !this.isNamed(actor)) return;
            const [x, y] = this.lens.pixel(pose.x, pose.y), top = y - this.reach(this.records.actors[actor]) - 11;
            const name = this.names[actor].slice(0, 32), half = pen.measureText(name).width / 2 + 2;
            if (taken.some(other => Math.abs(other[0] - x) < other[2] + half && Math.abs(other[1] - top) < 13)) return;
            taken.push([x, top, half]);
            caption(pen, name, [x, top], this.palette.ink, 'center');
        });
    }

    /** @param {Pen} pen @param {number} time */
    draw(pen, time) {
        const {actors, obstacles, moves} = this.records;
        this.poses = actors.map((_, actor) => poseAt(moves, actor, time));
        this.ground.draw(pen, this.lens, time);
        this.drawGrid(pen);
        for (const obstacle of obstacles) {
            this.outline(pen, obstacle, obstacle);
            fill(pen, css(OBSTACLE_COLOUR, this.ground.squares.length ? 0.45 : 1));
        }
        actors.forEach((_, actor) => this.drawReadings(pen, actor, time));
        // Backwards, so that the first actor lies on top.
        const present = this.poses.flatMap((pose, actor) => pose ? [{pose, actor}] : []).reverse();
        for (const {actor, pose} of present) this.drawTrail(pen, actor, pose);
        actors.forEach((_, actor) => this.drawIntent(pen, actor, time));
        for (const {actor, pose} of present) {
            this.drawUncertainty(pen, actor, pose, time);
            this.drawActor(pen, actor, pose);
        }
        this.drawNames(pen);
        drawScale(pen, this.lens.scale, this.palette.ink);
    }
}
