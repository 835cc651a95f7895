# Three drones cross among three obstacles. With --method fields, one of them waits for a more urgent one.
dt: 0.1
time_limit: 60
fields: {yield: 2}    # metres between centres; the default is 1.5
obstacles:
- {x: 5, y: 4, radius: 1}
- {x: 14, y: 6, radius: 1.5}
- {x: 9, y: 16, radius: 1.2}
robots:
- {start: [0, 1], goal: [20, 19], radius: 0.5, max_speed: 2, priority: 1}
- {start: [1, 20], goal: [19, 0], radius: 0.5, max_speed: 2, priority: 2}
- {start: [25, 11], goal: [0, 9], radius: 0.5, max_speed: 2, priority: 3}
