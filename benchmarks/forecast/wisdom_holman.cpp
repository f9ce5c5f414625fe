// The Wisdom-Holman map of orbits.nbody for long runs: one system in each vector lane, watched at every step.
#include <algorithm>
#include <cmath>

#define INLINE inline __attribute__((always_inline))
#define EACH(i, from, to) _Pragma("GCC unroll 8") for (int i = from; i < to; i++)

#ifdef __AVX512F__
const int LANES = 8;
#else
const int LANES = 4;
#endif
const int STEPS_BETWEEN_CHECKS = 1024, MOST_HALVINGS = 5, LEAST_STEPS_PER_TURN = 11;
using Real = double __attribute__((vector_size(8 * LANES)));

INLINE Real root(Real x) {
    Real y;
    EACH(lane, 0, LANES) y[lane] = sqrt(x[lane]);  // one instruction, with -fno-math-errno
    return y;
}

#ifdef __AVX512F__
#include <immintrin.h>
// From the hardware's 14-bit guesses, which is far quicker than division and sqrt.
INLINE Real rough_inverse(Real x) { Real y = _mm512_rcp14_pd(x); return y + y * (1 - x * y); }
INLINE Real inverse(Real x) {
    Real y = _mm512_rcp14_pd(x), e = 1 - x * y;
    y = y + y * e;
    return y + y * (e * e);
}
INLINE Real inverse_root(Real x) {
    Real y = _mm512_rsqrt14_pd(x), e = 1 - x * y * y;
    return y + y * e * (0.5 + e * (0.375 + 0.3125 * e));
}
#else
INLINE Real rough_inverse(Real x) { return 1 / x; }
INLINE Real inverse(Real x) { return 1 / x; }
INLINE Real inverse_root(Real x) { return 1 / root(x); }
#endif

struct Vec { Real x, y, z; };
INLINE Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Vec operator*(Vec a, Real s) { return {a.x * s, a.y * s, a.z * s}; }
INLINE Real dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// Kepler's problem in universal variables: a series, one Halley step, one Newton step. Returns 1 / distance.
INLINE Real drift(Vec& r, Vec& v, Real over_r, Real gm, Real t, Real& binding) {
    Real r0 = dot(r, r) * over_r, eta = dot(r, v), pull = gm * over_r;
    Real beta = 2 * pull - dot(v, v), zeta = gm - beta * r0;
    binding = binding + beta;
    Real u = t * over_r, s = 0.5 * eta * over_r;
    Real x = u * (1 + u * (u * (2 * s * s - zeta * over_r * (1. / 6)) - s));

    Real xx = x * x, z = beta * xx;
    Real g2 = xx * (1. / 2 - z * (1. / 24 - z * (1. / 720 - z * (1. / 40320))));
    Real g3 = x * xx * (1. / 6 - z * (1. / 120 - z * (1. / 5040 - z * (1. / 362880))));
    Real g1 = x - beta * g3;
    Real late = r0 * x - t + eta * g2 + zeta * g3, r1 = r0 + eta * g1 + zeta * g2;
    x = x - late * r1 * rough_inverse(r1 * r1 - 0.5 * late * (eta * (1 - beta * g2) + zeta * g1));

    xx = x * x, z = beta * xx;
    g2 = xx * (1. / 2 - z * (1. / 24 - z * (1. / 720 - z * (1. / 40320 - z * (1. / 3628800
        - z * (1. / 479001600 - z * (1. / 87178291200)))))));
    g3 = x * xx * (1. / 6 - z * (1. / 120 - z * (1. / 5040 - z * (1. / 362880 - z * (1. / 39916800
        - z * (1. / 6227020800))))));
    g1 = x - beta * g3;
    Real nudge = (t - r0 * x - eta * g2 - zeta * g3) * rough_inverse(r0 + eta * g1 + zeta * g2);
    Real g0 = 1 - beta * g2;
    g2 = g2 + nudge * g1, g1 = g1 + nudge * g0;

    Real over_r1 = inverse(r0 + eta * g1 + zeta * g2);
    Vec moved = r + v * (r0 * g1 + eta * g2) + r * -(pull * g2);
    v = v + r * -(pull * g1 * over_r1) + v * -(gm * g2 * over_r1);
    r = moved;
    return over_r1;
}

template <int N> struct Stepper {
    Real mass[N], gm[N], share[N], over_r[N], nearest[N];
    Real binding[N];  // GM / semi-major axis, summed over the drifts of one call of take_steps
    Vec r[N], v[N];
    INLINE void drift_all(Real t) {
        EACH(i, 0, N) over_r[i] = drift(r[i], v[i], inverse_root(dot(r[i], r[i])), gm[i], t, binding[i]);
    }

    INLINE void kick(Real t) {
        Vec place[N], pull[N], centre = r[0] * share[0], of_centre = {};
        place[0] = r[0], pull[0] = Vec{};
        EACH(i, 1, N) {
            place[i] = centre + r[i], centre = centre + r[i] * share[i];
            Real y = inverse_root(dot(place[i], place[i]));
            pull[i] = place[i] * -(y * y * y);
            of_centre = of_centre + pull[i] * -mass[i];
        }
        EACH(i, 0, N) EACH(j, i + 1, N) {
            Vec d = place[j] - place[i];
            Real square = dot(d, d), y = inverse_root(square), cube = y * y * y;
            if (j == i + 1) nearest[i] = nearest[i] < square ? nearest[i] : square;
            pull[i] = pull[i] + d * (cube * mass[j]), pull[j] = pull[j] + d * -(cube * mass[i]);
        }
        EACH(i, 0, N) {
            Vec a = pull[i] - of_centre;
            of_centre = of_centre + a * share[i];
            if (i > 0) a = a + r[i] * (gm[i] * over_r[i] * over_r[i] * over_r[i]);
            v[i] = v[i] + a * t;
        }
    }

    // The length of each eccentricity vector, and of its difference from that of the planet inside.
    void shapes(Real* eccentricity, Real* relative) const {
        Vec inside = {};
        for (int i = 0; i < N; i++) {
            Vec e = r[i] * (dot(v[i], v[i]) / gm[i] - over_r[i]) - v[i] * (dot(r[i], v[i]) / gm[i]);
            eccentricity[i] = root(dot(e, e)), relative[i] = root(dot(e - inside, e - inside));
            inside = e;
        }
    }

    // Drift, kick, drift, with neighbouring drifts merged.
    INLINE void take_steps(Real step, int count) {
        EACH(i, 0, N) binding[i] = Real{};
        for (int k = 0;; k++) {
            drift_all(k == 0 || k == count ? step * 0.5 : step);
            if (k == count) break;
            kick(step);
        }
    }
};

// These match row_dtype in library.py. Vectors are in Jacobi coordinates.
struct Point { double x, y, z; };
template <int N> struct Sample { Point offset[N], motion[N]; };
template <int N> struct Row {
    double time, since, until, step, stride, halvings, fallen, weight, mass[N], first_axis[N];
    // Sums under a Hann window from `since` to `until`, and a greatest value. `relative` is to the planet inside.
    double over_axis[N], eccentricity[N], relative[N], relative_most[N];
    Sample<N> now;
};

void put(Vec& v, int lane, Point p) { v.x[lane] = p.x, v.y[lane] = p.y, v.z[lane] = p.z; }
Point get(const Vec& v, int lane) { return {v.x[lane], v.y[lane], v.z[lane]}; }

template <int N> void note(Row<N>& row, const Stepper<N>& s, const Real* eccentricity, const Real* relative, int lane) {
    double weight = pow(sin(M_PI * (row.time - row.since) / (row.until - row.since)), 2) * row.step;
    row.weight += weight;
    for (int i = 0; i < N; i++) {
        row.over_axis[i] += weight * s.binding[i][lane] / s.gm[i][lane] / (STEPS_BETWEEN_CHECKS + 1);
        row.eccentricity[i] += weight * eccentricity[i][lane], row.relative[i] += weight * relative[i][lane];
        row.relative_most[i] = fmax(row.relative_most[i], relative[i][lane]);
    }
}

// Has it fallen? If a pericentre passage has become too quick for the step, halves the step.
template <int N> void check(Row<N>& row, const Stepper<N>& s, int lane) {
    bool fallen = false, coarse = false;
    for (int i = 0; i < N; i++) {
        double gm = s.gm[i][lane], rr = dot(s.r[i], s.r[i])[lane], vv = dot(s.v[i], s.v[i])[lane];
        double eta = dot(s.r[i], s.v[i])[lane], over_axis = 2 * s.over_r[i][lane] - vv / gm;
        double change = over_axis * row.first_axis[i], latus = (rr * vv - eta * eta) / gm;
        double periapsis = latus / (1 + sqrt(fmax(1 - latus * over_axis, 0.)));
        fallen |= !(change > 0.5 && change < 2);
        coarse |= 2 * M_PI * periapsis * periapsis < LEAST_STEPS_PER_TURN * row.step * sqrt(gm * latus);
    }
    for (int i = 0; i < N - 1; i++) {
        double hill = cbrt((row.mass[i] + row.mass[i + 1]) / 3) * (row.first_axis[i] + row.first_axis[i + 1]) / 2;
        fallen |= s.nearest[i][lane] < hill * hill;
    }
    row.time += row.step * STEPS_BETWEEN_CHECKS;
    if (coarse) row.step /= 2, row.halvings++;
    row.fallen = fallen || row.halvings > MOST_HALVINGS;
}

// With `samples`, records `count` for each row. Without, takes each to a fall, its end or `count` checks.
template <int N> void advance_all(Row<N>* rows, int systems, int count, Sample<N>* samples) {
    const int IDLE = 1 << 30;
    Stepper<N> s;
    Real step, eccentricity[N], relative[N];
    int who[LANES], left[LANES], done[LANES], next = 0, live = 0;
    auto refill = [&](int lane) {
        bool idle = next == systems;
        who[lane] = idle ? -1 : next++, live += !idle, done[lane] = 0;
        left[lane] = idle ? IDLE : samples ? 0 : STEPS_BETWEEN_CHECKS;
        const Row<N>& row = rows[idle ? 0 : who[lane]];
        step[lane] = idle ? 0 : row.step;
        double total = 1;
        for (int i = 0; i < N; i++) {
            total += row.mass[i];
            s.mass[i][lane] = row.mass[i], s.gm[i][lane] = total, s.share[i][lane] = row.mass[i] / total;
            s.nearest[i][lane] = INFINITY;
            put(s.r[i], lane, row.now.offset[i]), put(s.v[i], lane, row.now.motion[i]);
        }
    };
    for (int lane = 0; lane < LANES; lane++) refill(lane);
    while (live) {
        int steps = *std::min_element(left, left + LANES);
        if (steps) s.take_steps(step, steps), s.shapes(eccentricity, relative);
        for (int lane = 0; lane < LANES; lane++) {
            if (who[lane] < 0 || (left[lane] -= steps)) continue;
            Row<N>& row = rows[who[lane]];
            for (int i = 0; i < N; i++) row.now.offset[i] = get(s.r[i], lane), row.now.motion[i] = get(s.v[i], lane);
            if (samples) samples[size_t(who[lane]) * count + done[lane]] = row.now;
            else note(row, s, eccentricity, relative, lane), check(row, s, lane);
            step[lane] = row.step, left[lane] = samples ? row.stride : STEPS_BETWEEN_CHECKS;
            if (++done[lane] == count || (!samples && (row.fallen || row.time >= row.until))) live--, refill(lane);
        }
    }
}

extern "C" int advance(int planets, void* rows, int systems, int count, void* samples) {
#define CASE(N) case N: advance_all((Row<N>*)rows, systems, count, (Sample<N>*)samples); return 0;
    switch (planets) { CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) }
    return -1;
}
