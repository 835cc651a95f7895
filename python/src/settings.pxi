# Settings go to the library as the "key=value" texts of --set, and so meet the same checks as on the command line.

Setting = collections.namedtuple("Setting", "default low high choices unit help", module="relief")
Setting.__doc__ = "A row of one of the library's tables of settings. A default of None means that it is not given."


cdef bytes without_nul(bytes text, str name):
    if b"\0" in text:
        raise InputError(f"{name} holds a NUL character")
    return text


cdef bytes path_of(path, str name):
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"{name} must be a path, but is a {type(path).__name__}")
    return without_nul(bytes(os.fsencode(path)), name)


def _plain(value):
    """What JSON, which is also YAML, can hold in place of a value that it does not know."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, collections.abc.Mapping):
        return dict(value)
    if isinstance(value, (np.ndarray, np.generic)) and value.size <= 1024:  # no setting has nearly that many numbers
        return value.tolist()
    raise TypeError(f"it cannot hold this {type(value).__name__}")


cdef bytes assignment_of(str key, value):
    try:
        text = f"{key}={json.dumps(value, ensure_ascii=False, default=_plain)}"
    except (TypeError, ValueError, RecursionError) as cause:
        raise InputError(f"the setting {key} has a wrong value: {cause}") from None
    return without_nul(text.encode("utf-8", "replace"), f"the setting {key!r}")


cdef list assignments_of(settings, str prefix):
    """Nested dicts become names with dots."""
    if not isinstance(settings, collections.abc.Mapping):
        raise TypeError(f"settings must be a dict, but is a {type(settings).__name__}; a file goes in config=")
    texts = []
    for key, value in settings.items():
        name = f"{prefix}{key}"
        if "=" in name or len(name) > 200:  # the length also ends a dict that holds itself
            raise InputError(f"there is no setting {name[:200]!r}")
        if isinstance(value, collections.abc.Mapping) and value:
            texts += assignments_of(value, name + ".")
        else:
            texts.append(assignment_of(name, value))
    return texts


@cython.final
@cython.internal
cdef class Options:
    """Keeps the texts that a relief_recording_options points to."""

    cdef relief_recording_options c
    cdef list texts
    cdef bytes config_file

    def __cinit__(self, settings, config):
        self.texts = [] if settings is None else assignments_of(settings, "")
        cdef const char **pointers = <const char **>calloc(len(self.texts) + 1, sizeof(char *))
        if not pointers:
            raise MemoryError()
        self.c.settings = pointers
        self.c.setting_count = len(self.texts)
        for i in range(len(self.texts)):
            pointers[i] = <bytes>self.texts[i]
        if config is not None:
            self.config_file = path_of(config, "config")
            self.c.config_file = self.config_file

    def __dealloc__(self):
        free(<void *>self.c.settings)

    cdef int apply(self, const relief_setting *table, void *config) except -1:
        cdef relief_error error
        cdef relief_status status = RELIEF_OK
        cdef size_t i
        with nogil:
            if self.c.config_file:
                status = relief_settings_read(table, config, self.c.config_file, &error)
            for i in range(self.c.setting_count):
                if status == RELIEF_OK:
                    status = relief_settings_assign(table, config, self.c.settings[i], &error)
        return check(status, &error)

    cdef int read_rig(self, relief_rig *rig, relief_robot_description *robot) except -1:
        cdef relief_error error
        with nogil:
            status = relief_read_rig(&self.c, rig, robot, &error)
        return check(status, &error)


cdef object number_of(const relief_setting *setting, double value):
    if setting.type == RELIEF_SETTING_INT:
        return int(value)
    return float(f"{value:.7g}") if setting.type == RELIEF_SETTING_FLOAT else value  # 0.1, and not 0.10000000149


cdef dict describe_table(const relief_setting *setting, const void *defaults):
    rows = {}
    while setting.name:
        choices = []
        while setting.choices and setting.choices[len(choices)]:
            choices.append(setting.choices[len(choices)].decode())
        numbers = [number_of(setting, relief_setting_get(setting, defaults, i)) for i in range(setting.count)]
        if choices:
            default = choices[int(numbers[0])]
        else:
            default = None if isnan(numbers[0]) else numbers[0] if setting.count == 1 else numbers
        rows[setting.name.decode()] = Setting(
            default, setting.low, setting.high, tuple(choices), text_of(setting.unit), text_of(setting.help)
        )
        setting += 1
    return rows


def settings(topic):
    """Every setting of a topic by its name, with its default, limits and help. A wrong topic's error lists them."""
    cdef relief_map_config mapper = relief_map_default_config()
    cdef relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH)
    cdef relief_sensor_config lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR)
    cdef relief_sensor_config image = relief_sensor_default_config(RELIEF_SENSOR_IMAGE)
    cdef relief_footholds_config footholds = relief_footholds_default_config()
    cdef relief_height_scan_config isaac_lab = relief_height_scan_default_config(RELIEF_SCAN_ISAAC_LAB)
    cdef relief_height_scan_config legged_gym = relief_height_scan_default_config(RELIEF_SCAN_LEGGED_GYM)
    cdef relief_plan_config planner = relief_plan_default_config()
    cdef relief_terrain_options terrain = relief_terrain_default_options()
    cdef relief_navigator_config navigator = relief_navigator_default_config()
    cdef relief_track_config tracker = relief_track_default_config()
    cdef relief_fleet_config fleet = relief_fleet_default_config()
    cdef relief_fleet_robot robot = relief_fleet_default_robot()
    topics = {
        "map": describe_table(relief_map_settings(), &mapper),
        "depth": describe_table(relief_sensor_settings(), &camera),
        "lidar": describe_table(relief_sensor_settings(), &lidar),
        "image": describe_table(relief_sensor_settings(), &image),
        "footholds": describe_table(relief_footholds_settings(), &footholds),
        "isaac_lab": describe_table(relief_height_scan_settings(), &isaac_lab),
        "legged_gym": describe_table(relief_height_scan_settings(), &legged_gym),
        "plan": describe_table(relief_plan_settings(), &planner),
        "terrain": describe_table(relief_terrain_settings(), &terrain),
        "navigate": describe_table(relief_navigator_settings(), &navigator),
        "track": describe_table(relief_track_settings(), &tracker),
        "fleet": describe_table(relief_fleet_settings(), &fleet),
        "fleet_robot": describe_table(relief_fleet_robot_settings(), &robot),
    }
    if topic not in topics:
        raise InputError(f"the topic is {topic!r}, but must be one of: {', '.join(topics)}")
    return topics[topic]
