/* Fits a plane to the ties, tells the drift filter, and settles what to take off the frame. One thread runs it. */
#ifndef RELIEF_KERNELS_ALIGN_FIT_H
#define RELIEF_KERNELS_ALIGN_FIT_H

#include "map/kernels/align/place.h"
#include "map/kernels/median.h"

enum { LEAST_TIES = 3, FIT_ROUNDS = 5 };
#define TIE_REACH 15.0f       /* metres from the sensor */
#define LEAST_AGREEMENT 0.25f /* the share of ties that must lie on the fitted plane */
#define WOBBLE_RATE 0.1
#define WOBBLE_ARM 1.0           /* metres at which a wobble in gradient is as large as the one in height */
#define MOST_LEAN (0.2 * DEGREE) /* that is left for the datum to take out */
#define MOST_CLIMB 20.0          /* metres of raw height from RAW_HOME */

/* The weighted mean of the ties, and their second moments about it. */
typedef struct residual_moments {
    double weight, x, y, residual, xx, xy, yy, xr, yr;
    float agreeing, misfit; /* how many ties lie on the plane, and their mean squared error in variances */
} residual_moments;

/* Ties fade out as they leave `fit` by more than their noise, scaled by `misfit`, and what `tilt` makes of their
 * distance. */
KERNEL residual_moments weigh_residuals(const tile_residual *ties, int count, height_plane fit, float misfit,
                                        float tilt) {
    residual_moments m = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    for (int i = 0; i < count; i++) {
        tile_residual t = ties[i];
        float off = t.residual - height_on(fit, t.x, t.y), error2 = off * off * t.weight;
        float reach2 = 25 * misfit + 9 * tilt * tilt * (t.x * t.x + t.y * t.y) * t.weight;
        float trust = squared(max_float(1 - error2 / reach2, 0));
        double w = trust * t.weight, wx = w * t.x, wy = w * t.y;
        m.weight += w, m.x += wx, m.y += wy, m.residual += w * t.residual;
        m.xx += wx * t.x, m.xy += wx * t.y, m.yy += wy * t.y, m.xr += wx * t.residual, m.yr += wy * t.residual;
        m.agreeing += trust, m.misfit += trust * error2;
    }
    if (m.weight <= 0) return m;
    m.misfit = max_float(1.3f * m.misfit / m.agreeing, 1);
    m.x /= m.weight, m.y /= m.weight, m.residual /= m.weight;
    m.xx -= m.weight * m.x * m.x, m.xy -= m.weight * m.x * m.y, m.yy -= m.weight * m.y * m.y;
    m.xr -= m.weight * m.x * m.residual, m.yr -= m.weight * m.y * m.residual;
    return m;
}

KERNEL height_plane plane_through(const residual_moments *m, float tilt_sigma) {
    double prior = 1 / ((double)tilt_sigma * tilt_sigma), xx = m->xx + prior, yy = m->yy + prior;
    double determinant = xx * yy - m->xy * m->xy;
    double x = (yy * m->xr - m->xy * m->yr) / determinant, y = (xx * m->yr - m->xy * m->xr) / determinant;
    height_plane fit = {(float)(m->residual - x * m->x - y * m->y), (float)x, (float)y};
    return fit;
}

KERNEL bool is_explicable(float residual, float weight, float reach) {
    return squared(max_float(fabsf(residual) - reach, 0)) * weight < 25;
}

/* Keeps the ties that an error of the odometry could explain: the others see something that has moved.
 * Returns how many, and counts all of them in `seen`. */
KERNEL int collect_residuals(const map_data *d, float height_reach, float tilt_reach, int *seen, float *novelty) {
    int count = 0, cells = 0;
    for (int y = d->frame.view.y0; y < d->frame.view.y1; y++)
        for (int x = d->frame.view.x0; x < d->frame.view.x1; x++) {
            const tile_update *update = update_at(d, x, y);
            if (!update->touched || update->novelty == NO_NOVELTY) continue;
            *novelty += update->novelty * (float)count_bits(update->touched), cells += count_bits(update->touched);
            tile_residual t = update->tile_residual;
            float distance = sqrtf(t.x * t.x + t.y * t.y);
            if (t.weight <= 0 || distance > TIE_REACH) continue;
            d->scratch.residuals[count] = t;
            count += is_explicable(t.residual, t.weight, height_reach + tilt_reach * distance), ++*seen;
        }
    *novelty /= (float)max_int(cells, 1);
    return count;
}

typedef struct innovation {
    double size, unexplained; /* the latter is a square */
} innovation;

/* Observes that the placed frame is off by `residual`. Odometry jumps are rare and large, which no Gaussian describes:
 * so a surprise first widens the states that can jump, as far as the reported motion allows. */
KERNEL innovation observe_residual(drift_filter *filter, const linear_combination *m, double residual, double variance,
                                   int first_jumping, int last_jumping, double slack) {
    double value = residual + value_of(m, filter->estimate), size = value - value_of(m, filter->mean);
    double expected = variance_of(filter, m);
    if (size * size > 9 * (expected + variance)) {
        double jump = min_double(fabs(size), slack);
        for (int k = first_jumping; k <= last_jumping; k++)
            filter->covariance[k][k] += jump * jump;
    }
    observe(filter, m, value, variance);
    innovation found = {size, size * size - 4 * expected};
    return found;
}

/* The fit, as three observations with independent noise: two of its gradient, and its height at the ties' centre. */
KERNEL void observe_fit(const map_data *d, drift_filter *filter, const residual_moments *m) {
    wobble *w = &filter->wobbles[d->frame.sensor.index], now = {0, 0, 0, {0, 0}};
    double least = 1e-4 * m->weight, xx = m->xx + least, along = m->xy / xx, yy = m->yy + least - along * m->xy;
    double gradients[2] = {m->xr / xx, (m->yr - along * m->xr) / yy}, variances[2] = {m->misfit / xx, m->misfit / yy};
    UNROLLED for (int k = 0; k < 2; k++) {
        linear_combination gradient = frame_error(d, 0, 1 - k, k ? 1 : along);
        innovation s = observe_residual(filter, &gradient, gradients[k], variances[k] + w->variance, TILT, TILT + 1,
                                        filter->tilt_slack);
        now.variance += max_double(s.unexplained - 4 * variances[k], 0), now.power += s.size * s.size,
            now.echo += s.size * w->last[k];
        w->last[k] = s.size;
    }
    linear_combination centre = frame_error(d, 1, m->x, m->y);
    observe_residual(filter, &centre, m->residual, m->misfit / m->weight + w->variance * WOBBLE_ARM * WOBBLE_ARM, GAIN,
                     GAIN, filter->rise_slack + filter->travel_slack);
    w->variance += WOBBLE_RATE * (now.variance - w->variance);
    w->power += WOBBLE_RATE * (now.power - w->power), w->echo += WOBBLE_RATE * (now.echo - w->echo);
}

typedef struct frame_match {
    height_plane fit; /* how far the placed frame lies above the map */
    float fit_share;  /* how much of what the filter leaves of that is the frame's own, and not the fit's noise */
    float novelty;    /* the share of the map's knowledge here that the frame brings */
} frame_match;

KERNEL bool match_frame(const map_data *d, drift_filter *filter, const linear_combination errors[3],
                        frame_match *match) {
    float tilt_sigma =
        (float)sqrt(max_double(max_double(variance_of(filter, &errors[1]), variance_of(filter, &errors[2])), 0) +
                    min_double(filter->tilt_slack * filter->tilt_slack, 0.25 * DEGREE * DEGREE) +
                    filter->wobbles[d->frame.sensor.index].variance + 1e-12);
    float height_reach =
        (float)(filter->rise_slack + filter->travel_slack + 3 * sqrt(max_double(variance_of(filter, &errors[0]), 0)));
    int seen = 0, count = collect_residuals(d, height_reach, 3 * tilt_sigma, &seen, &match->novelty);
    /* Travel must not add up until it excuses a thing that has come into view. */
    if (seen >= LEAST_TIES) filter->travel_slack *= 0.7;
    if (count < LEAST_TIES) return false;

    height_plane fit = {rough_median(&d->scratch.residuals->residual, sizeof(tile_residual), count, TILE_CELLS), 0, 0};
    residual_moments m;
    float misfit = 4, tilt = tilt_sigma;
    for (int round = 0; round < FIT_ROUNDS; round++, tilt *= round < FIT_ROUNDS - 1 ? 0.3f : 0) {
        m = weigh_residuals(d->scratch.residuals, count, fit, misfit, tilt);
        if (m.weight <= 0) return false;
        fit = plane_through(&m, tilt_sigma);
        misfit = round ? m.misfit : misfit;
    }
    if (m.agreeing < max_float(LEAST_AGREEMENT * (float)seen, 0.7f * LEAST_TIES)) return false;
    float distance = (float)sqrt(m.x * m.x + m.y * m.y);
    if (!is_explicable((float)m.residual, (float)m.weight / m.misfit, height_reach + 3 * tilt_sigma * distance))
        return false;

    double narrowest = (m.xx * m.yy - m.xy * m.xy) / (m.xx + m.yy + 1e-9),
           all = filter->wobbles[d->frame.sensor.index].variance;
    match->fit = fit, match->fit_share = (float)(smooth_wobble(d, filter) * narrowest / (all * narrowest + m.misfit));
    observe_fit(d, filter, &m);
    filter->rise_slack *= 0.5, filter->tilt_slack *= 0.5;
    return true;
}

/* Fusing pulls the map towards the frame, by the share of its knowledge that the frame brings. With the first frame
 * that share is all of it, which is how the map comes to lean as the first sensor does. */
KERNEL void absorb_frame(const map_data *d, drift_filter *filter, double novelty) {
    vector lever = rotated(d->frame.attitude, d->frame.sensor.position);
    linear_combination errors[3] = {frame_error(d, 1, -lever.x, -lever.y), frame_error(d, 0, 1, 0),
                                    frame_error(d, 0, 0, 1)};
    for (int k = 0; k < 3; k++) {
        int state = k ? LEAN + k - 1 : DATUM;
        double pull = k ? novelty : -novelty, applied = value_of(&errors[k], filter->estimate);
        linear_combination m = errors[k];
        for (int i = 0; i < m.count; i++)
            m.weight[i] = pull * m.weight[i] + (m.state[i] == state);
        replace_state(filter, state, &m, -pull * applied, 0);
    }
}

/* The datum hides a small lean from the user. A larger one would distort the cost, and a long climb would cost the
 * floats their precision, so then the window's heights themselves are changed. */
KERNEL void plan_relevelling(const map_data *d, global_state *state) {
    drift_filter *filter = &state->filter;
    double *estimate = filter->estimate, climb = d->frame.base.z - offset_in(estimate) - HOME_HEIGHT;
    d->scratch.placement->relevelling =
        fabs(climb) > MOST_CLIMB || max_double(fabs(estimate[LEAN]), fabs(estimate[LEAN + 1])) > MOST_LEAN;
    if (!d->scratch.placement->relevelling) return;

    height_plane change = {(float)climb, (float)estimate[LEAN], (float)estimate[LEAN + 1]};
    d->scratch.placement->relevel = change;
    d->scratch.placement->correction.height +=
        height_on(change, -from_sensor(d, 0, (float)d->frame.base.x), -from_sensor(d, 1, (float)d->frame.base.y));
    d->scratch.placement->correction.x += change.x, d->scratch.placement->correction.y += change.y;
    d->scratch.placement->active = whole_window(d);
    filter->mean[DATUM] += change.height, estimate[DATUM] += change.height;
    filter->mean[LEAN] -= change.x, estimate[LEAN] -= change.x;
    filter->mean[LEAN + 1] -= change.y, estimate[LEAN + 1] -= change.y;
}

KERNEL void align_frame(const map_data *d) {
    global_state *state = d->state.global;
    drift_filter *filter = &state->filter;
    linear_combination errors[3] = {frame_error(d, 1, 0, 0), frame_error(d, 0, 1, 0), frame_error(d, 0, 0, 1)};
    double foreseen[3];
    for (int k = 0; k < 3; k++)
        foreseen[k] = value_of(&errors[k], filter->estimate);

    frame_match match = {{0, 0, 0}, 0, 0};
    d->scratch.counters->aligned = d->model.corrects && match_frame(d, filter, errors, &match);
    settle_estimate(d, filter);
    /* The filter does not remember a wobble, but the frame is still rid of a smooth one, so that it leaves no seam. */
    float correction[3] = {match.fit.height, match.fit.x, match.fit.y};
    for (int k = 0; k < 3; k++) {
        float learnt = (float)(value_of(&errors[k], filter->estimate) - foreseen[k]);
        correction[k] = learnt + match.fit_share * (correction[k] - learnt);
    }
    height_plane total = {correction[0], correction[1], correction[2]};
    d->scratch.placement->correction = total;
    absorb_frame(d, filter, match.novelty * (1 - match.fit_share));
    plan_relevelling(d, state);

    const double *estimate = filter->estimate;
    datum origin = {offset_in(estimate),
                    {(float)estimate[LEAN], (float)estimate[LEAN + 1]},
                    {(float)d->frame.base.x, (float)d->frame.base.y}};
    state->datum = origin;
    d->scratch.placement->base_height = (float)(d->frame.base.z - offset_in(estimate));
    state->height_error = estimate[GAIN];
    d->scratch.counters->tilt_error[0] = estimate[TILT], d->scratch.counters->tilt_error[1] = estimate[TILT + 1];
}

#endif
