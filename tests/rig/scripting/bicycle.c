/* A single-track car as an FMI 2 or FMI 3 co-simulation unit. Define FMI as 2 or 3. */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEER_DEG, THROTTLE_PERCENT, BRAKE, HANGS_AT, CRASHES_AT, REFUSES_AT,
       X, Y, YAW_DEG, SPEED_KMH, LEFT, YAW_RATE, RPM, COLUMN, COUNT };

static double side_force(double slip, double stiffness) {
    return 7260 * 1.25 * tanh(stiffness * slip / 1.25);
}

static int step(double *v, double time, double dt) {
    while (v[HANGS_AT] && time > v[HANGS_AT]) sleep(1);
    if (v[CRASHES_AT] && time > v[CRASHES_AT]) abort();
    if (v[REFUSES_AT] && time > v[REFUSES_AT]) return 3;
    double steer = v[STEER_DEG] * M_PI / 180 / 14, yaw = v[YAW_DEG] * M_PI / 180;
    double speed = v[SPEED_KMH] / 3.6, pace = fmax(speed, 3);
    double front = side_force((steer * speed - v[LEFT] - 1.32 * v[YAW_RATE]) / pace, 20);
    double rear = side_force((1.38 * v[YAW_RATE] - v[LEFT]) / pace, 28);
    double push = v[THROTTLE_PERCENT] / 100 * fmin(250e3 / pace, 9000) - 0.42 * speed * speed
                  - 19000 * v[BRAKE] - front * sin(steer);
    v[SPEED_KMH] = 3.6 * fmax(speed + (push / 1480 + v[LEFT] * v[YAW_RATE]) * dt, 0);
    v[LEFT] += ((front + rear) / 1480 - speed * v[YAW_RATE]) * dt;
    v[YAW_RATE] += (1.32 * front - 1.38 * rear) / 2300 * dt;
    v[YAW_DEG] += v[YAW_RATE] * dt * 180 / M_PI;
    v[X] += (speed * cos(yaw) - v[LEFT] * sin(yaw)) * dt;
    v[Y] += (speed * sin(yaw) + v[LEFT] * cos(yaw)) * dt;
    v[RPM] = 900 + 80 * speed;
    v[COLUMN] = -0.001 * front;
    return 0;
}

static int get(double *v, const unsigned *references, size_t count, double *values) {
    while (count--) values[count] = v[references[count]];
    return 0;
}

static int set(double *v, const unsigned *references, size_t count, const double *values) {
    while (count--) v[references[count]] = values[count];
    return 0;
}

#if FMI == 2
void *fmi2Instantiate() { return calloc(COUNT, sizeof(double)); }
void fmi2FreeInstance(void *v) { free(v); }
int fmi2GetReal(void *v, const unsigned *r, size_t n, double *x) { return get(v, r, n, x); }
int fmi2SetReal(void *v, const unsigned *r, size_t n, const double *x) { return set(v, r, n, x); }
int fmi2DoStep(void *v, double time, double dt) { return step(v, time, dt); }
#else
void *fmi3InstantiateCoSimulation() { return calloc(COUNT, sizeof(double)); }
void fmi3FreeInstance(void *v) { free(v); }
int fmi3GetFloat64(void *v, const unsigned *r, size_t n, double *x) { return get(v, r, n, x); }
int fmi3SetFloat64(void *v, const unsigned *r, size_t n, double *x) { return set(v, r, n, x); }
int fmi3DoStep(void *v, double time, double dt) { return step(v, time, dt); }
#endif
