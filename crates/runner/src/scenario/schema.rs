//! The JSON Schema of scenario files, generated from the types that read them.

use gridworld_core::{TileSpec, WorldSpec};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use solvers::plan::{PolicyIteration, ValueIteration};

use super::axis::RangeSpec;
use super::solver::{EvaluationSpec, LearnerSpec};
use super::{Kind, Manifest, Output};

pub fn schema() -> Value {
    let mut types = SchemaSettings::draft07().into_generator();
    let mut properties = json!({
        "description": { "type": "string", "description": "What the scenario is for." },
        "world": types.subschema_for::<WorldSpec>(),
        "tiles": { "type": "object", "additionalProperties": types.subschema_for::<TileSpec>() },
        "sweep": { "$ref": "#/definitions/Axes" },
        "output": types.subschema_for::<Output>(),
        "manifest": types.subschema_for::<Manifest>(),
    });
    for kind in Kind::all() {
        properties[kind.name()] = Value::from(match kind {
            Kind::ValueIteration => types.subschema_for::<ValueIteration>(),
            Kind::PolicyIteration => types.subschema_for::<PolicyIteration>(),
            Kind::PolicyEvaluation => types.subschema_for::<EvaluationSpec>(),
            Kind::Learner(_) => types.subschema_for::<LearnerSpec>(),
        });
    }
    let axis = json!([{ "type": "array", "minItems": 1 }, types.subschema_for::<RangeSpec>(), { "$ref": "#/definitions/Axes" }]);
    let mut definitions = Value::from(types.take_definitions(true));
    definitions["Axes"] = json!({
        "description": "The path of each setting to vary, with a list or a range of values.",
        "type": "object",
        "additionalProperties": { "anyOf": axis },
    });
    // An axis can supply a key that its table would otherwise need.
    for table in ["WorldSpec", "Generator", "EvaluationSpec"] {
        definitions[table].as_object_mut().and_then(|table| table.remove("required"));
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gridlab scenario",
        "type": "object",
        "required": ["world"],
        "additionalProperties": false,
        "properties": properties,
        "definitions": definitions,
    })
}
