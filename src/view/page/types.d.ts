// What the C writers put in a page's "report" block.

type Colour = number[]; // red, green and blue, from 0 to 255

interface Palette {
    heights: Colour[];
    grades: Colour[];
    series: Colour[];
    paper: Colour;
    ink: Colour;
    unknown: Colour;
    lethal: Colour;
    route: Colour;
}

interface Label {
    name: string;
    meaning: string;
}

// src/view/map_tile.c
interface PyramidFacts {
    side: number; // cells along a tile
    finest: number; // over 0 if the survey was too large for its own cells
    top: number; // the coarsest level
    resolution: number;
    origin: number[];
    planes: string[];
    attributes?: AttributeFacts[]; // their planes come last
}

// src/view/report_attributes.c
interface AttributeFacts {
    name: string;
    type: 'number' | 'colour' | 'class' | 'confidence';
    planes: string[]; // one, or red, green and blue
    step: number; // what 1 in its plane stands for
    range: number[];
    classes: {id: number, name: string, cost: number, share: number, colour: Colour}[]; // the commonest
}

// src/view/map_facts.c
interface MapFacts {
    pyramid: PyramidFacts;
    limits: {height: number, step: number, slope: number, roughness: number};
    reasons: Label[];
    fates: Label[]; // of returns
    dropCauses: number; // how many of the fates, from the first on, are drops
}

// src/view/report_map.c
interface FoundPoses {
    source: string;
    scans: number;
    leftOut: number;
    weak: number;
    levelledBy: string;
    isLost: boolean;
}

interface SavedMapFacts extends MapFacts {
    kind: string;
    title: string;
    extent: number[]; // column, row, width and height, in cells from the pyramid's origin
    known: number;
    lethal: number;
    metres: number;
    poses: FoundPoses | null; // null if they were used as given
    sensors: string[];
    traced: {name: string, age: number}[]; // the sensors with a block of returns, and its seconds before the end
}

// src/view/live/live_site.c
interface LiveFacts {
    kind: string;
    title: string;
    isLive: true;
}

// src/view/live/live_scene.c
interface LiveMapFacts extends MapFacts {
    footprint: number[]; // length, width, and how far its centre lies ahead of the base
    baseHeight: number | null;
    window: number; // metres along its side
}

interface LiveSensor {
    name: string;
    rate: number; // frames mapped a second; 0 until it is known
    used: number; // the share of their returns
    silence: number | null; // seconds since its last frame
    traced: number; // it changes with each new frame of returns; 0 for none
}

// What follows `problem` is there only with a map. Heights lack `heightOffset`.
interface LiveNews {
    map: number; // its id; 0 for none
    version: number;
    age: number; // seconds since the mapper's thread wrote this
    state: string;
    reason: string;
    problem: string;
    position: number[];
    yaw: number;
    heightOffset: number;
    metres: number;
    frames: number;
    known: number;
    lethal: number;
    sensors: LiveSensor[];
    tiles: number[][]; // level, x, y and children of those that changed
    route: (number | null)[][]; // columns of x, y and height, for the points that the page lacks
    path?: number[][]; // if it changed
}

// src/view/report_ground.c
interface GroundFacts {
    side: number; // cells along a tile
    resolution: number;
    origin: number[];
}

// src/view/report_playback.c
interface PlaybackFacts {
    kind: string;
    title: string;
    facts: string[][]; // name and value
    names: string[];
    lines: {plot: string, unit: string, name: string}[];
    interval: number; // seconds between the moves that were kept; 0 if all were
    ground: GroundFacts;
}

interface ReportFacts {
    version: string;
    palette: Palette;
    about: SavedMapFacts | LiveFacts | PlaybackFacts;
}

// TypeScript 4.8 does not know it yet.
interface Window {
    DecompressionStream: new (format: 'deflate') => TransformStream<Uint8Array, Uint8Array>;
}
