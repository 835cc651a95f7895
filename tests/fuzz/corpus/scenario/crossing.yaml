dt: 0.2
method: routes
routes: {k_side: 0, patience: 0.2}
noise: {sigma_range: 0.1, sigma_bearing: 0.01, sensor: [1, 2]}
obstacles: [{x: 0, y: 1.7, radius: 1}, {x: 0, y: -1.7, radius: 1}]
robots:
- {start: [-3, 0], goal: [3, 1], radius: 0.5, max_speed: 2, priority: 1}
- {start: [3, 0], goal: [-3, 2], radius: 0.4, max_acceleration: 3}
