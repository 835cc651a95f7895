// Opens the report. The build adds a call of openReport after the last module.
import {readJson} from './blocks.js';
import {openLive} from './live.js';
import {openMap} from './map.js';
import {openPlayback} from './playback.js';
import {byId, cssColour, showFailure, showNotice} from './widgets.js';

export async function openReport() {
    try {
        /** @type {ReportFacts} */
        const {version, palette, about} = await readJson('report');
        for (const name of /** @type {const} */ (['paper', 'ink', 'unknown', 'route'])) {
            document.documentElement.style.setProperty(`--${name}`, cssColour(palette[name]));
        }
        const title = about.title || about.kind;
        document.title = `${title} · Relief`;
        byId('kind').textContent = `Relief ${version} · ${about.kind}`;
        byId('title').textContent = title;
        byId('title').title = title;
        showNotice('');
        if ('isLive' in about) await openLive(palette);
        else if ('pyramid' in about) await openMap(about, palette);
        else await openPlayback(about, palette);
    } catch (error) {
        showFailure(error);
    }
}
