//! `dxil info --json` has all that `ID3D12ShaderReflection` and `ID3D12LibraryReflection` give.
//!
//! Their structs are built here from the JSON alone, with the numbers of `d3dcommon.h`, and compared with DXC's answers.

use serde_json::{Value, json};

use crate::{succeed, testdata};

/// `D3D12_SHADER_VERSION_TYPE`.
const STAGES: &str = "pixel vertex geometry hull domain compute library raygeneration intersection anyhit \
    closesthit miss callable mesh amplification node";
/// `D3D_SRV_DIMENSION`.
const DIMENSIONS: &str = "- Buffer Texture1D Texture1DArray Texture2D Texture2DArray Texture2DMS \
    Texture2DMSArray Texture3D TextureCube TextureCubeArray";
/// `D3D_NAME`, in runs, but for the tessellation factors.
const SYSTEM_VALUES: [(u64, &str); 3] = [
    (
        1,
        "Position ClipDistance CullDistance RenderTargetArrayIndex ViewPortArrayIndex VertexID PrimitiveID InstanceID IsFrontFace SampleIndex",
    ),
    (23, "Barycentrics ShadingRate CullPrimitive"),
    (64, "Target Depth Coverage DepthGreaterEqual DepthLessEqual StencilRef InnerCoverage"),
];
const STATISTICS: [(&str, &str); 17] = [
    ("InstructionCount", "instructions"),
    ("TempArrayCount", "array_bytes"),
    ("TextureNormalInstructions", "samples"),
    ("TextureLoadInstructions", "loads"),
    ("TextureCompInstructions", "comparison_samples"),
    ("TextureBiasInstructions", "biased_samples"),
    ("TextureGradientInstructions", "gradient_samples"),
    ("FloatInstructionCount", "floats"),
    ("IntInstructionCount", "ints"),
    ("UintInstructionCount", "uints"),
    ("DynamicFlowControlCount", "branches"),
    ("ArrayInstructionCount", "array_accesses"),
    ("CutInstructionCount", "cuts"),
    ("EmitInstructionCount", "emits"),
    ("cBarrierInstructions", "barriers"),
    ("cInterlockedInstructions", "atomics"),
    ("cTextureStoreInstructions", "stores"),
];
const NONE: u64 = u32::MAX as u64;

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn position(names: &str, name: &str) -> Option<u64> {
    names.split(' ').position(|it| it == name).map(|it| it as u64)
}

fn has_flag(resource: &Value, flag: &str) -> bool {
    list(&resource["flags"]).contains(&json!(flag))
}

fn version(facts: &Value, stage: &Value) -> u64 {
    let (major, minor) = text(&facts["shader"]["shader_model"]).split_once('.').unwrap();
    position(STAGES, text(stage)).unwrap() << 16
        | major.parse::<u64>().unwrap() << 4
        | minor.parse().unwrap_or(15)
}

fn required_flags(features: &Value, entry: Option<&Value>) -> u64 {
    const EARLY_DEPTH_STENCIL: u64 = 2;
    let bit = |name| dxil::FeatureFlags::from_name(text(name)).unwrap().bits();
    let is_early = entry.is_some_and(|it| it["properties"]["early_depth_stencil"] == true);
    let bits =
        list(features).iter().filter(|&name| name != "USES_DERIVATIVES").map(bit).sum::<u64>();
    bits & !EARLY_DEPTH_STENCIL | if is_early { EARLY_DEPTH_STENCIL } else { 0 }
}

/// `D3D12_SHADER_TYPE_DESC`.
fn type_desc(mut layout: &Value, offset: u64) -> Value {
    if layout.is_null() {
        return json!({});
    }
    let mut elements = None;
    while layout["kind"] == "array" {
        elements = Some(elements.unwrap_or(1) * number(&layout["length"]));
        layout = &layout["element"];
    }
    let is_min = text(&layout["type"]).contains("min16");
    let (ty, scalar) = match (
        text(&layout["component"]).trim_start_matches("UNorm").trim_start_matches("SNorm"),
        is_min,
    ) {
        ("I1", _) => (1, "bool"),
        ("I32", _) => (2, "int"),
        ("F32", _) => (3, "float"),
        ("U32", _) => (19, if layout["kind"] == "scalar" { "dword" } else { "uint" }),
        ("F64", _) => (39, "double"),
        ("F16", true) => (54, "min16float"),
        ("I16", true) => (56, "min16int"),
        ("U16", true) => (57, "min16uint"),
        ("I16", _) => (58, "int16_t"),
        ("U16", _) => (59, "uint16_t"),
        ("F16", _) => (60, "float16_t"),
        ("I64", _) => (61, "int64_t"),
        ("U64", _) => (62, "uint64_t"),
        _ => (0, ""),
    };
    let members = members(layout);
    let (length, rows, columns) =
        (number(&layout["length"]), number(&layout["rows"]), number(&layout["columns"]));
    let (class, rows, columns, name) = match text(&layout["kind"]) {
        "scalar" => (0, 1, 1, scalar.to_owned()),
        "vector" => (1, 1, length, format!("{scalar}{length}")),
        "matrix" => (
            if layout["orientation"] == "row_major" { 2 } else { 3 },
            rows,
            columns,
            format!("{scalar}{rows}x{columns}"),
        ),
        _ => {
            let scalars = |it: &Value| {
                number(&it["Type"]["Rows"])
                    * number(&it["Type"]["Columns"])
                    * number(&it["Type"]["Elements"]).max(1)
            };
            (5, 1, members.iter().map(scalars).sum(), text(&layout["type"]).to_owned())
        }
    };
    json!({
        "Class": class, "Type": ty, "Rows": rows, "Columns": columns, "Elements": elements,
        "Members": members, "Offset": offset, "Name": name,
    })
}

/// Bit fields are the members of a nameless member, which is the integer that holds them.
fn members(layout: &Value) -> Vec<Value> {
    let is_same_integer =
        |a: &Value, b: &Value| a["bits"].is_object() && a["offset"] == b["offset"];
    let mut members = Vec::new();
    for fields in list(&layout["members"]).chunk_by(is_same_integer) {
        let first = &fields[0];
        let mut member =
            json!({"Name": first["name"], "Type": type_desc(first, number(&first["offset"]))});
        if first["bits"].is_object() {
            let bit_field = |field: &Value| {
                let mut ty = type_desc(first, number(&field["bits"]["first"]));
                (ty["Class"], ty["Columns"]) = (json!(8), field["bits"]["count"].clone());
                json!({"Name": field["name"], "Type": ty})
            };
            (member["Name"], member["Type"]["Members"]) =
                (json!(""), fields.iter().map(bit_field).collect());
        }
        members.push(member);
    }
    members
}

/// `D3D12_SHADER_BUFFER_DESC`, with each `D3D12_SHADER_VARIABLE_DESC`.
fn buffer_desc(resource: &Value) -> Option<Value> {
    let (name, layout, is_array) =
        (text(&resource["name"]), &resource["layout"], resource["count"] != 1);
    let no_slot = if resource["kind"] == "CBuffer" { 0 } else { NONE };
    let variable = |name: &Value, offset: &Value, size: &Value, is_used: bool, ty: Value| {
        json!({
            "Name": name, "StartOffset": offset, "Size": size, "uFlags": if is_used { 2 } else { 0 },
            "StartTexture": no_slot, "StartSampler": no_slot, "Type": ty,
        })
    };
    let member = |it: &Value| {
        let mut ty = type_desc(it, 0);
        if is_array {
            ty["Elements"] = json!(1);
        }
        variable(&it["name"], &it["offset"], &it["size"], it["used"] == true, ty)
    };
    let (ty, size) = match text(&resource["kind"]) {
        "CBuffer" => (0, &resource["rounded_size"]),
        "TBuffer" => (1, &resource["rounded_size"]),
        "StructuredBuffer" => {
            let (name, size) =
                (format!("{name}{}", if is_array { "[0]" } else { "" }), &resource["stride"]);
            let element = variable(&json!("$Element"), &json!(0), size, true, type_desc(layout, 0));
            return Some(json!({"Name": name, "Type": 3, "Variables": [element], "Size": size}));
        }
        _ => return None,
    };
    let variables = Value::from_iter(list(&layout["members"]).iter().map(member));
    Some(json!({"Name": name, "Type": ty, "Variables": variables, "Size": size}))
}

/// `D3D12_SHADER_INPUT_BIND_DESC`.
fn bind_desc(it: &Value) -> Value {
    let (kind, is_uav, component) =
        (text(&it["kind"]), it["class"] == "UAV", text(&it["component"]));
    let dimension =
        position(DIMENSIONS, kind.trim_start_matches("Feedback").trim_start_matches("Typed"));
    let (ty, dimension, samples) = match kind {
        "CBuffer" => (0, None, 0),
        "TBuffer" => (1, None, 0),
        "Sampler" => (3, None, 0),
        "StructuredBuffer" if has_flag(it, "COUNTER") => (11, Some(1), number(&it["stride"])),
        "StructuredBuffer" => (5 + u64::from(is_uav), Some(1), number(&it["stride"])),
        "RawBuffer" => (7 + u64::from(is_uav), Some(1), 0),
        "RTAccelerationStructure" => (12, None, NONE),
        _ if kind.starts_with("Feedback") => (13, dimension, NONE),
        _ => (if is_uav { 4 } else { 2 }, dimension, it["samples"].as_u64().unwrap_or(NONE)),
    };
    let return_type = match component {
        _ if matches!(kind, "CBuffer" | "TBuffer" | "Sampler") => 0,
        _ if component.starts_with("UNorm") => 1,
        _ if component.starts_with("SNorm") => 2,
        _ if kind == "RTAccelerationStructure" => 3,
        "I16" | "I32" => 3,
        // Each 64-bit component is stored as two words.
        "U16" | "U32" | "U64" | "I64" | "F64" => 4,
        "F16" | "F32" => 5,
        _ => 6,
    };
    let flags = match kind {
        "CBuffer" | "TBuffer" => 1,
        _ if has_flag(it, "COMPARISON") => 2,
        _ => number(&it["components"]).saturating_sub(1) << 2,
    };
    json!({
        "Name": text(&it["name"]), "Type": ty, "uFlags": flags, "ReturnType": return_type, "Dimension": dimension,
        "BindPoint": it["register"].as_u64().unwrap_or(NONE), "Space": it["space"].as_u64().unwrap_or(NONE),
        "BindCount": it["count"].as_u64().unwrap_or(if kind == "CBuffer" { NONE } else { 0 }),
        "NumSamples": samples, "uID": it["id"],
    })
}

fn add_resources(desc: &mut Value, resources: &[&Value]) {
    let in_order = |classes: &[&str]| {
        let of_class = |class| resources.iter().copied().filter(move |it| it["class"] == class);
        Vec::from_iter(classes.iter().copied().flat_map(of_class))
    };
    desc["ConstantBuffers"] =
        in_order(&["CBuffer", "UAV", "SRV"]).into_iter().filter_map(buffer_desc).collect();
    desc["BoundResources"] =
        in_order(&["CBuffer", "Sampler", "SRV", "UAV"]).into_iter().map(bind_desc).collect();
}

/// A `D3D12_SIGNATURE_PARAMETER_DESC` for each row.
fn parameters(entry: &Value, key: &str, is_input: bool) -> Value {
    let mut rows = Vec::new();
    for element in list(&entry[key]) {
        let (name, kind) = (text(&element["semantic"]), text(&element["system_value"]));
        let system_value = match (kind, text(&entry["properties"]["domain"])) {
            ("TessFactor", "Quad") => Some(11),
            ("InsideTessFactor", "Quad") => Some(12),
            ("TessFactor", "Tri") => Some(13),
            ("InsideTessFactor", _) => Some(14),
            ("TessFactor", _) => Some(15),
            _ => {
                SYSTEM_VALUES.iter().find_map(|(first, names)| Some(first + position(names, kind)?))
            }
        };
        let (component, precision) = match text(&element["component"]) {
            "U32" | "I1" => (1, 0),
            "I32" => (2, 0),
            "F32" => (3, 0),
            "U16" => (1, 5),
            "I16" => (2, 4),
            "F16" => (3, 1),
            _ => (0, 0),
        };
        let used = number(&element["used_mask"]);
        for (row, index) in (0..).zip(list(&element["indices"])) {
            rows.push(json!({
                "SemanticName": if kind.is_empty() { name.to_owned() } else { name.to_uppercase() },
                "SemanticIndex": index, "Register": (element["register"].as_u64().unwrap_or(NONE) + row) & NONE,
                "SystemValueType": system_value, "ComponentType": component, "MinPrecision": precision,
                "Mask": element["mask"], "ReadWriteMask": if is_input { used } else { !used & 15 }, "Stream": element["stream"],
            }));
        }
    }
    rows.into()
}

/// `D3D12_SHADER_DESC`, and what the other methods return.
fn shader_desc(facts: &Value) -> Value {
    let entry = &facts["entry_points"][0];
    let (stage, properties) = (text(&entry["stage"]), &entry["properties"]);
    let named = |key: &str, names| position(names, text(&properties[key]));
    let patch = text(&properties["input_primitive"])
        .strip_prefix("Patch")
        .map(|it| it.parse::<u64>().unwrap());
    let patch = patch.or(properties["input_control_points"].as_u64().filter(|_| stage == "hull"));
    let primitive = named(
        "input_primitive",
        "- Point Line Triangle - - LineWithAdjacency TriangleWithAdjacency",
    );
    let is_geometry = stage == "geometry";
    let mut desc = json!({
        "Version": version(facts, &entry["stage"]),
        "Creator": facts["shader"]["producer"],
        "InputParameters": parameters(entry, "inputs", true),
        "OutputParameters": parameters(entry, "outputs", false),
        "PatchConstantParameters": parameters(entry, "patch_or_primitive", false),
        "GSOutputTopology": named("output_topology", "- PointList LineList LineStrip TriangleList TriangleStrip"),
        "GSMaxOutputVertexCount": is_geometry.then(|| &properties["max_vertices"]),
        "InputPrimitive": patch.map(|points| points + 7).or(primitive),
        "cGSInstanceCount": properties["instances"],
        "cControlPoints": properties[if stage == "hull" { "output_control_points" } else { "input_control_points" }],
        "HSOutputPrimitive": named("output_primitive", "- Point Line TriangleCW TriangleCCW"),
        "HSPartitioning": named("partitioning", "- Integer Pow2 FractionalOdd FractionalEven"),
        "TessellatorDomain": named("domain", "- IsoLine Tri Quad"),
        "ThreadGroupSize": entry["num_threads"].as_array().cloned().unwrap_or(vec![json!(0); 3]),
        "RequiresFlags": required_flags(&facts["features"], Some(entry)),
    });
    // DXC reads the counts from `STAT`, and has none without it.
    if list(&facts["container"]["parts"]).iter().any(|part| part["code"] == "STAT") {
        for (field, key) in STATISTICS {
            desc[field] = facts["statistics"][key].clone();
        }
    }
    add_resources(&mut desc, &Vec::from_iter(list(&facts["resources"])));
    desc
}

/// A `D3D12_FUNCTION_DESC` for each function.
fn library_desc(facts: &Value) -> Value {
    let mut functions = Vec::from_iter(list(&facts["functions"]));
    functions.sort_by_key(|it| text(&it["symbol"]));
    let function_desc = |it: &Value| {
        let entry =
            list(&facts["entry_points"]).iter().find(|entry| entry["symbol"] == it["symbol"]);
        let mut desc = json!({
            "Version": version(facts, &it["stage"]),
            "Name": it["symbol"],
            "RequiredFeatureFlags": required_flags(&it["features"], entry),
        });
        let is_used = |resource: &&Value| list(&it["resources"]).contains(&resource["name"]);
        add_resources(&mut desc, &Vec::from_iter(list(&facts["resources"]).iter().filter(is_used)));
        // DXC looks a function's buffers up by name, and misses an array's.
        let buffers = desc["ConstantBuffers"].as_array_mut().unwrap();
        buffers.retain(|it| !text(&it["Name"]).ends_with("[0]"));
        desc
    };
    json!({"Functions": Value::from_iter(functions.into_iter().map(function_desc))})
}

/// Lists where two values differ. The stored answers leave out what is zero or empty.
fn differences(path: &str, ours: &Value, dxcs: &Value, found: &mut Vec<String>) {
    let is_zero = |it: &Value| it.is_null() || *it == 0 || *it == json!([]);
    match (ours, dxcs) {
        (Value::Object(a), Value::Object(b)) => {
            for key in a.keys().chain(b.keys().filter(|&key| !a.contains_key(key))) {
                differences(&format!("{path}.{key}"), &ours[key], &dxcs[key], found);
            }
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            for (index, (a, b)) in a.iter().zip(b).enumerate() {
                differences(&format!("{path}[{index}]"), a, b, found);
            }
        }
        _ if ours == dxcs || (is_zero(ours) && is_zero(dxcs)) => {}
        _ => found.push(format!("{path}: {ours}, but DXC has {dxcs}")),
    }
}

#[test]
fn the_json_gives_all_of_dxcs_reflection() {
    let answers = fixtures::read_text("reflection/answers.jsonl");
    let answers = Vec::from_iter(answers.lines().map(|line| line.parse::<Value>().unwrap()));
    let paths = Vec::from_iter(answers.iter().map(|it| testdata(text(&it["file"]))));
    let call =
        Vec::from_iter(["info", "--json"].into_iter().chain(paths.iter().map(String::as_str)));
    let described: Value = serde_json::from_slice(&succeed(&call, b"")).unwrap();
    assert!(answers.len() > 1 && list(&described["files"]).len() == answers.len());
    let mut found = Vec::new();
    for (facts, answer) in list(&described["files"]).iter().zip(&answers) {
        let desc = if facts["shader"]["stage"] == "library" {
            library_desc(facts)
        } else {
            shader_desc(facts)
        };
        differences(text(&answer["file"]), &desc, &answer["reflection"], &mut found);
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_stripped_shader_is_counted_as_dxc_counted_it() {
    let statistics = |bytes: &[u8]| {
        serde_json::from_slice::<Value>(&succeed(&["info", "-", "--json"], bytes)).unwrap()["statistics"].take()
    };
    for name in
        ["cs-control-flow.debug", "cs-local-arrays.debug-od", "gs-multi-stream", "ps-sample-kinds"]
    {
        let whole = fixtures::read(&format!("corpus/{name}.dxil"));
        let stripped = succeed(&["strip", "-", "--reflection", "-o", "-"], &whole);
        assert_eq!(statistics(&stripped), statistics(&whole), "{name}");
    }
}
