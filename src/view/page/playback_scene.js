// Draws one moment of a playback from above.
import {multiples} from './numbers.js';
import {drawLabel, circle, drawScale, fill, scaleMetres, stroke, polyline} from './drawing.js';
import {poseAt, WAITING} from './playback_records.js';
import {cssColour} from './widgets.js';

/** @typedef {import('./drawing.js').Context} Context */
/** @typedef {import('./playback_records.js').Body} Body */
/** @typedef {import('./playback_records.js').Pose} Pose */

const MAX_NAMED = 7; // With more actors, only the chosen one shows its name and its waits.
const MAX_COLOURED = 21; // With more, the palette runs out, and colour shows the activity.
const MAX_TRAILED = 2000; // With more, only the chosen one has a trail.

export const OBSTACLE_COLOUR = [108, 114, 126];
const ELLIPSE_95 = Math.sqrt(-2 * Math.log(0.05)); // standard deviations
const MAX_TRAIL_POINTS = 60000; // of all trails together, so that playback stays smooth
const MARK_PIXELS = 4.5; // the radius of an actor that has no size
const MIN_OUTLINE_PIXELS = 4; // A smaller rectangle is drawn as a circle.
const MAX_NAME_LETTERS = 32;
const NAME_HEIGHT = 13; // pixels

/** The colours of moving, waiting and arrived.
 * @param {Palette} palette */
export function activityColours({series}) {
    return [series[0], series[1], series[2]];
}

export class Scene {
    /** @param {PlaybackFacts} about @param {Palette} palette
     * @param {import('./playback_records.js').Records} records
     * @param {import('./playback_costs.js').CostHistory} ground
     * @param {import('./playback_viewport.js').Viewport} viewport */
    constructor(about, palette, records, ground, viewport) {
        this.names = about.names;
        this.palette = palette;
        this.records = records;
        this.ground = ground;
        this.viewport = viewport;
        this.isCrowd = about.names.length > MAX_COLOURED;
        this.chosen = -1; // the highlighted actor, or -1
        /** @type {(Pose | null)[]} as last drawn */
        this.poses = [];
    }

    /** @param {number} actor */
    colourOf(actor, activity = 0) {
        return this.isCrowd ? activityColours(this.palette)[activity] : this.palette.series[actor];
    }

    /** @param {number} actor */
    isNamed(actor) {
        return this.chosen < 0 ? this.names.length <= MAX_NAMED : actor === this.chosen;
    }

    /** Pixels from a body's middle to its farthest edge.
     * @param {Body} body */
    radiusInPixels({length, width, radius}) {
        const pixels = (length ? Math.hypot(length, width) / 2 : radius) * this.viewport.scale;
        if (!pixels) return MARK_PIXELS;
        return Math.max(pixels, this.isCrowd ? 1.8 : 3);
    }

    /** Begins a path round a body. `pointed` gives it a pointed front.
     * @param {Context} ctx @param {Body} body @param {import('./playback_records.js').Placement} at */
    outline(ctx, body, {x, y, yaw}, pointed = false) {
        if (!body.length || this.radiusInPixels(body) < MIN_OUTLINE_PIXELS) {
            circle(ctx, this.viewport.toPixel(x, y), this.radiusInPixels(body));
            return;
        }
        const halfLength = body.length / 2;
        const halfWidth = body.width / 2;
        const cos = Math.cos(yaw);
        const sin = Math.sin(yaw);
        const shoulder = pointed ? halfLength - Math.min(halfLength, halfWidth) / 2 : halfLength;
        const corners = [
            [-halfLength, halfWidth], [shoulder, halfWidth], [halfLength, 0],
            [shoulder, -halfWidth], [-halfLength, -halfWidth],
        ];
        ctx.beginPath();
        for (const [u, v] of corners) {
            const [px, py] = this.viewport.toPixel(x + u * cos - v * sin, y + u * sin + v * cos);
            ctx.lineTo(px, py);
        }
        ctx.closePath();
    }

    /** @param {Context} ctx */
    drawGrid(ctx) {
        const [xs, ys] = this.viewport.bounds();
        const step = scaleMetres(this.viewport.scale);
        const colour = cssColour(this.palette.ink, 0.07);
        for (const x of multiples(xs[0], xs[1], step)) {
            polyline(ctx, 0, 2, end => this.viewport.toPixel(x, ys[end]));
            stroke(ctx, colour, 1);
        }
        for (const y of multiples(ys[0], ys[1], step)) {
            polyline(ctx, 0, 2, end => this.viewport.toPixel(xs[end], y));
            stroke(ctx, colour, 1);
        }
    }

    /** @param {Context} ctx @param {number} actor @param {number} time */
    drawReadings(ctx, actor, time) {
        const {readings} = this.records;
        const [first, end] = readings.rows(actor, time);
        const [xs, ys] = readings.fields;
        ctx.fillStyle = cssColour(this.palette.ink, 0.35);
        for (let row = first; row < end; row++) {
            const [x, y] = this.viewport.toPixel(xs[row], ys[row]);
            ctx.fillRect(x - 1.25, y - 1.25, 2.5, 2.5);
        }
    }

    /** A trail starts at a dot, and has a ring wherever a wait began.
     * @param {Context} ctx @param {number} actor @param {Pose} pose */
    drawTrail(ctx, actor, pose) {
        const {moves, actors} = this.records;
        const [xs, ys, , activities] = moves.fields;
        const chosen = actor === this.chosen;
        if (!chosen && actors.length > MAX_TRAILED) return;
        const faint = !chosen && (this.isCrowd || this.chosen >= 0);
        const first = moves.starts[actor];
        const end = pose.row + 1;
        const stride = chosen ? 1 : Math.ceil((end - first) * actors.length / MAX_TRAIL_POINTS);
        const count = Math.ceil((end - first) / stride);
        const pixelOf = (/** @type {number} */ row) => this.viewport.toPixel(xs[row], ys[row]);
        const current = this.viewport.toPixel(pose.x, pose.y);
        polyline(ctx, 0, count + 1, i => i < count ? pixelOf(first + i * stride) : current);
        const opacity = faint ? Math.min(0.25, 50 / actors.length) : 0.85;
        stroke(ctx, cssColour(this.colourOf(actor), opacity), faint ? 1 : 2);
        if (!this.isNamed(actor)) return;
        circle(ctx, pixelOf(first), 3);
        fill(ctx, cssColour(this.colourOf(actor)));
        for (let row = first; row < end; row++) {
            if (activities[row] !== WAITING || (row > first && activities[row - 1] === WAITING)) continue;
            circle(ctx, pixelOf(row), 3.5);
            fill(ctx, 'white');
            stroke(ctx, cssColour(this.palette.ink), 1.5);
        }
    }

    /** Draws the planned path, the predicted path and the goal.
     * @param {Context} ctx @param {number} actor @param {number} time */
    drawPathsAndGoal(ctx, actor, time) {
        const {plans, predictions, actors} = this.records;
        const body = actors[actor];
        const colour = this.colourOf(actor);
        for (const paths of [plans, predictions]) {
            const [start, end] = paths.latestRows(actor, time);
            const [xs, ys] = paths.fields;
            if (start === end) continue;
            polyline(ctx, start, end, row => this.viewport.toPixel(xs[row], ys[row]));
            if (paths === plans) stroke(ctx, cssColour(colour), 1.5, [5, 5]);
            else stroke(ctx, cssColour(this.palette.ink), 2.5);
        }
        if (Number.isNaN(body.x)) return;
        this.outline(ctx, body, body, true);
        stroke(ctx, cssColour(colour, this.isCrowd && actor !== this.chosen ? 0.25 : 0.9), this.isCrowd ? 1 : 1.5);
    }

    /** @param {Context} ctx @param {number} actor @param {Pose} pose @param {number} time */
    drawUncertainty(ctx, actor, pose, time) {
        const {ellipses} = this.records;
        const [first, end] = ellipses.rows(actor, time);
        if (first === end) return;
        const [major, minor, angle] = ellipses.fields.map(field => field[end - 1]);
        const [x, y] = this.viewport.toPixel(pose.x, pose.y);
        const scale = ELLIPSE_95 * this.viewport.scale;
        ctx.beginPath();
        ctx.ellipse(x, y, major * scale, minor * scale, -angle, 0, 2 * Math.PI);
        fill(ctx, cssColour(this.colourOf(actor), 0.18));
        stroke(ctx, cssColour(this.colourOf(actor)), 1);
    }

    /** A waiting actor is ringed, so that colour is not the only sign.
     * @param {Context} ctx @param {number} actor @param {Pose} pose */
    drawActor(ctx, actor, pose) {
        const body = this.records.actors[actor];
        const radiusInPixels = this.radiusInPixels(body);
        const [x, y] = this.viewport.toPixel(pose.x, pose.y);
        this.outline(ctx, body, pose, true);
        fill(ctx, cssColour(this.colourOf(actor, pose.activity)));
        if (radiusInPixels > 3) stroke(ctx, 'white', 1);
        if (pose.activity === WAITING && radiusInPixels > 2) {
            circle(ctx, [x, y], radiusInPixels + (this.isCrowd ? 1 : 3));
            stroke(ctx, cssColour(this.palette.ink), this.isCrowd ? 1 : 2);
        }
    }

    /** Leaves out a name that would cover another.
     * @param {Context} ctx */
    drawNames(ctx) {
        /** @type {number[][]} */
        const taken = [];
        this.poses.forEach((pose, actor) => {
            if (!pose || !this.isNamed(actor)) return;
            const [x, y] = this.viewport.toPixel(pose.x, pose.y);
            const top = y - this.radiusInPixels(this.records.actors[actor]) - 11;
            const name = this.names[actor].slice(0, MAX_NAME_LETTERS);
            const half = ctx.measureText(name).width / 2 + 2;
            const overlaps = taken.some(([otherX, otherTop, otherHalf]) =>
                Math.abs(otherX - x) < otherHalf + half && Math.abs(otherTop - top) < NAME_HEIGHT);
            if (overlaps) return;
            taken.push([x, top, half]);
            drawLabel(ctx, name, [x, top], this.palette.ink, 'center');
        });
    }

    /** @param {Context} ctx @param {number} time */
    draw(ctx, time) {
        const {actors, obstacles, moves} = this.records;
        this.poses = actors.map((_, actor) => poseAt(moves, actor, time));
        this.ground.draw(ctx, this.viewport, time);
        this.drawGrid(ctx);
        for (const obstacle of obstacles) {
            this.outline(ctx, obstacle, obstacle);
            fill(ctx, cssColour(OBSTACLE_COLOUR, this.ground.tiles.length ? 0.45 : 1));
        }
        actors.forEach((_, actor) => this.drawReadings(ctx, actor, time));
        // The order is reversed, so that the first actor is drawn on top.
        const present = this.poses.flatMap((pose, actor) => pose ? [{pose, actor}] : []).reverse();
        for (const {actor, pose} of present) this.drawTrail(ctx, actor, pose);
        actors.forEach((_, actor) => this.drawPathsAndGoal(ctx, actor, time));
        for (const {actor, pose} of present) {
            this.drawUncertainty(ctx, actor, pose, time);
            this.drawActor(ctx, actor, pose);
        }
        this.drawNames(ctx);
        drawScale(ctx, this.viewport.scale, this.palette.ink);
    }
}
