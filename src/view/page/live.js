// The live view. It asks for news a few times a second, and feeds them to the same 3D view that a report has.
import {fetchColumns, fetchJson, pause, reloadPage} from './live_link.js';
import {LiveRobot, PATH_COLOUR} from './live_robot.js';
import {livePyramid} from './live_tiles.js';
import {extendRoute} from './map_overlay.js';
import {areaFacts, INITIAL_HEADING, INITIAL_PITCH, showMap} from './map_panel.js';
import {distanceText, durationText, formatFixed, positionText} from './numbers.js';
import {addSection, addTool, byId, element, key, keys, pairs, showFacts} from './widgets.js';

const NEWS_PAUSE_MILLISECONDS = 100;
const MAX_NEWS_AGE = 3; // seconds. An older picture must not pass for the present.
const SILENT_PERIODS = 3; // A sensor is silent once it has missed so many frames, and MIN_SILENCE has passed.
const MIN_SILENCE = 1.5; // seconds
const FIRST_VIEW_SHARE = 0.7; // of the window's side
const MAX_LIVE_DISTANCE = 20000; // metres from which the camera may look, since the map's size is not known

/** @param {LiveSensor} sensor */
function isSilent({rate, silence}) {
    return silence === null || silence > Math.max(MIN_SILENCE, rate ? SILENT_PERIODS / rate : 0);
}

/** @param {LiveSensor} sensor */
function rateText(sensor) {
    const {rate, used, silence} = sensor;
    if (isSilent(sensor)) {
        const text = silence === null ? 'no frame yet' : `silent for ${durationText(silence)}`;
        return element('b', {className: 'trouble'}, text);
    }
    return rate ? `${formatFixed(rate, 1, 'Hz')}, ${formatFixed(100 * used, 0, '%')} used` : 'measuring';
}

/** Tells what is wrong under the map, and also when the news stop coming. */
class Alert {
    constructor() {
        this.box = element('p', {id: 'alert'});
        byId('stage').after(this.box);
        this.box.setAttribute('role', 'alert');
        this.askedAt = NaN; // milliseconds; NaN while no answer is awaited
        setInterval(() => {
            const waited = (performance.now() - this.askedAt) / 1000;
            if (waited > MAX_NEWS_AGE) this.show(`No connection to the robot for ${durationText(waited)}.`);
        }, 1000);
    }

    /** @param {string} text */
    show(text) {
        if (this.box.textContent !== text) this.box.textContent = text;
    }

    /** @param {string} query @returns {Promise<LiveNews>} */
    async fetchNews(query) {
        this.askedAt = performance.now();
        /** @type {LiveNews} */
        const news = await fetchJson(`news?${query}`);
        this.askedAt = NaN;
        if (news.age > MAX_NEWS_AGE) this.show(`The mapper has told nothing new for ${durationText(news.age)}.`);
        else this.show(news.problem || (news.map ? '' : 'Waiting for the first frame.'));
        return news;
    }
}

class LivePage {
    /** @param {LiveMapFacts} about @param {Palette} palette @param {number} map its id */
    constructor(about, palette, map) {
        this.about = about;
        this.map = map;
        this.version = 0;
        this.status = Object.assign(addSection(''), {id: 'robot'});
        this.view = showMap(about, palette, livePyramid(about.pyramid, map), []);
        this.robot = new LiveRobot(about, this.view);
        this.view.drawLiveRobot = ctx => this.robot.draw(ctx);
        this.view.camera.minReach = MAX_LIVE_DISTANCE;
        this.status.after(this.view.returns.addSwitch());
        /** @type {number[]} for each sensor, the number of the traced frame that is shown */
        this.traced = [];
        this.isFetchingReturns = false;

        this.follows = element('input', {type: 'checkbox', checked: true});
        byId('view').append(element('label', {className: 'option'}, this.follows, 'Follow the robot'));
        addTool('Robot', () => this.lookAtRobot());
    }

    lookAtRobot() {
        const [x, y, z] = this.robot.place;
        const reach = FIRST_VIEW_SHARE * this.about.window / 2;
        const corners = [-reach, reach].flatMap(dx => [-reach, reach].map(dy => [x + dx, y + dy, z]));
        this.view.lookAt(corners, INITIAL_HEADING, INITIAL_PITCH);
    }

    query() {
        return `since=${this.version}&route=${this.view.route.length}&returns=${Number(this.view.returns.areShown)}`;
    }

    /** @param {LiveNews} news */
    showStatus(news) {
        showFacts([
            ...news.state ? [['State', news.state]] : [],
            ...areaFacts(news.known, news.lethal, this.about.pyramid.resolution),
            ['Route', distanceText(news.metres)],
            ['Frames', String(news.frames)],
        ]);
        this.status.replaceChildren(
            element('h2', {}, 'Robot'),
            ...news.reason ? [element('p', {}, news.reason)] : [],
            pairs([
                ['Place', positionText(news.position[0], news.position[1])],
                ...news.sensors.map(sensor => [sensor.name, rateText(sensor)]),
            ]),
            ...this.robot.path.length ? [keys([key('line', PATH_COLOUR, 'planned path')])] : []);
    }

    /** @param {LiveNews} news */
    updateMap(news) {
        const {view, robot} = this;
        const {pyramid} = view.terrain;
        const before = robot.place;
        robot.update(news);
        if (!this.version) this.lookAtRobot();
        else if (this.follows.checked) view.camera.shift(robot.place.map((at, axis) => at - before[axis]));
        view.setHeightOffset(news.heightOffset);
        const route = news.route.map(column => Float64Array.from(column, value => value === null ? NaN : value));
        extendRoute(view.route, route, pyramid.facts.origin, robot.place[2]);
        for (const [level, x, y, children] of news.tiles) {
            view.terrain.expire(level, x, y, children);
            const isNewRoot = level === pyramid.facts.top && !pyramid.roots.some(at => at[0] === x && at[1] === y);
            if (isNewRoot) pyramid.roots.push([x, y]);
        }
        view.redraw();
    }

    /** This goes on beside the news, so that the robot keeps moving on a slow link.
     * @param {LiveSensor[]} sensors */
    async updateReturns(sensors) {
        const {returns} = this.view;
        for (const {name} of sensors.slice(returns.sensors.length)) returns.addSensor(name);
        sensors.forEach((sensor, i) => returns.setRemark(i, isSilent(sensor) ? 'silent' : ''));
        if (this.isFetchingReturns) return;
        this.isFetchingReturns = true;
        for (const [i, {traced}] of sensors.entries()) {
            if (!returns.areShown || !returns.sensors[i].isShown || !traced || traced === this.traced[i]) continue;
            returns.setFrame(i, await fetchColumns(`returns?map=${this.map}&sensor=${i}`));
            this.traced[i] = traced;
        }
        this.isFetchingReturns = false;
    }

    /** @param {LiveNews} news */
    update(news) {
        this.updateMap(news);
        this.showStatus(news);
        this.updateReturns(news.sensors);
        this.version = news.version;
    }
}

/** @param {Palette} palette */
export async function openLive(palette) {
    byId('title').textContent = location.host;
    const alert = new Alert();
    /** @type {LivePage | null} */
    let page = null;
    for (;;) {
        /** @type {LiveNews} */
        const news = await alert.fetchNews(page ? page.query() : '');
        if (page && news.map !== page.map) await reloadPage();
        if (!page && news.map) page = new LivePage(await fetchJson(`facts?map=${news.map}`), palette, news.map);
        if (page) page.update(news);
        // A hidden tab gets no animation frames. So it stops asking, and the robot stops working for it.
        await pause(NEWS_PAUSE_MILLISECONDS);
        await new Promise(requestAnimationFrame);
    }
}
