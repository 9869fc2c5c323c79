//! The precision of floating point, and the sizes that it is measured against.

/// The largest relative error of one floating-point operation.
pub(super) const ROUNDING: f64 = f64::EPSILON / 2.0;

/// The largest finite magnitude among `values`.
pub(super) fn largest(values: &[f64]) -> f64 {
    // Four running maxima let the loop use vectors.
    let larger = |most: f64, value: f64| {
        if most < value.abs() && value.abs() < f64::INFINITY { value.abs() } else { most }
    };
    let (fours, rest) = values.as_chunks::<4>();
    let most =
        fours.iter().fold([0.0; 4], |most, four| std::array::from_fn(|lane| larger(most[lane], four[lane])));
    most.iter().chain(rest).copied().fold(0.0, larger)
}
