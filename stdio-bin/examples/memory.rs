//! A knowledge graph that outlives the conversation, with the tools of the official memory server.
//! It is kept in the file that `MEMORY_FILE_PATH` names, one entity or relation on each line.

use picomcp::{Describe, Server, Structured, ToolResult, Tools};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{collections::HashSet, error::Error, fs, io, io::Write, path::Path};

#[derive(Tools)]
#[serde(rename_all_fields = "camelCase")]
enum Memory {
    /// Records entities whose names are new, and returns those.
    CreateEntities { entities: Vec<Entity> },
    /// Records relations that are new, and returns those.
    CreateRelations { relations: Vec<Relation> },
    /// Notes more facts about entities that exist.
    AddObservations { observations: Vec<Addition> },
    /// Forgets entities, and every relation that names one.
    DeleteEntities { entity_names: HashSet<String> },
    /// Forgets facts about entities.
    DeleteObservations { deletions: Vec<Deletion> },
    /// Forgets relations.
    DeleteRelations { relations: HashSet<Relation> },
    /// Returns all that is known.
    #[tool(read_only, output = Graph)]
    ReadGraph,
    /// Returns the entities that mention a text, in any case, and their relations.
    #[tool(read_only, output = Graph)]
    SearchNodes { query: String },
    /// Returns the entities of these names, and their relations.
    #[tool(read_only, output = Graph)]
    OpenNodes { names: HashSet<String> },
}

#[derive(Describe, Deserialize, Serialize, Clone)]
#[serde(rename_all = "camelCase")]
struct Entity {
    name: String,
    entity_type: String,
    observations: Vec<String>,
}

/// A link between two entities by name, read as in "Ada wrote Notes".
#[derive(Describe, Deserialize, Serialize, Clone, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
struct Relation {
    from: String,
    to: String,
    relation_type: String,
}

#[derive(Describe, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Addition {
    entity_name: String,
    contents: Vec<String>,
}

#[derive(Describe, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Deletion {
    entity_name: String,
    observations: HashSet<String>,
}

#[derive(Describe, Serialize, Default)]
struct Graph {
    entities: Vec<Entity>,
    relations: Vec<Relation>,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Line {
    Entity(Entity),
    Relation(Relation),
}

impl Graph {
    fn load(path: &Path) -> io::Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text?,
        };
        let (mut graph, lines) = (Self::default(), text.trim_start_matches('\u{feff}'));
        for line in serde_json::Deserializer::from_str(lines).into_iter() {
            match line? {
                Line::Entity(entity) => graph.entities.push(entity),
                Line::Relation(relation) => graph.relations.push(relation),
            }
        }
        Ok(graph)
    }

    /// A rename replaces the file in one step, so a kill leaves the old graph or the new one.
    fn save(self, path: &Path) -> io::Result<()> {
        let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
        let mut file = io::BufWriter::new(fs::File::create(&draft)?);
        let entities = self.entities.into_iter().map(Line::Entity);
        for line in entities.chain(self.relations.into_iter().map(Line::Relation)) {
            writeln!(file, "{}", serde_json::to_string(&line)?)?;
        }
        file.into_inner()?.sync_all()?;
        fs::rename(draft, path)
    }

    fn entity(&mut self, name: &str) -> Option<&mut Entity> {
        self.entities.iter_mut().find(|entity| entity.name == name)
    }

    fn select(mut self, is_wanted: impl Fn(&Entity) -> bool) -> ToolResult {
        self.entities.retain(is_wanted);
        let names: HashSet<_> = self.entities.iter().map(|entity| &entity.name).collect();
        let is_touched = |link: &Relation| names.contains(&link.from) || names.contains(&link.to);
        self.relations.retain(is_touched);
        Structured(self).into()
    }
}

fn handle(tool: Memory, path: &Path) -> Result<ToolResult, Box<dyn Error>> {
    // Some hosts start a server twice. The lock keeps one from undoing the other's change.
    let lock = fs::File::create(path.with_added_extension("lock"))?;
    lock.lock()?;
    let mut graph = Graph::load(path)?;
    let deleted =
        |what| json!({"success": true, "message": format!("{what} deleted successfully")});
    let result = match tool {
        Memory::CreateEntities { mut entities } => {
            let known: HashSet<_> = graph.entities.iter().map(|entity| &entity.name).collect();
            entities.retain(|entity| !known.contains(&entity.name));
            graph.entities.extend_from_slice(&entities);
            json!({"entities": entities})
        }
        Memory::CreateRelations { mut relations } => {
            let known: HashSet<_> = graph.relations.iter().collect();
            relations.retain(|relation| !known.contains(relation));
            graph.relations.extend_from_slice(&relations);
            json!({"relations": relations})
        }
        Memory::AddObservations { observations } => {
            let mut results = Vec::new();
            for addition in observations {
                let (name, mut facts) = (addition.entity_name, addition.contents);
                let entity = graph.entity(&name).ok_or(format!("{name} is not known"))?;
                facts.retain(|fact| !entity.observations.contains(fact));
                entity.observations.extend_from_slice(&facts);
                results.push(json!({"entityName": name, "addedObservations": facts}));
            }
            json!({"results": results})
        }
        Memory::DeleteEntities { entity_names } => {
            let stays = |name: &String| !entity_names.contains(name);
            graph.entities.retain(|entity| stays(&entity.name));
            graph
                .relations
                .retain(|it| stays(&it.from) && stays(&it.to));
            deleted("Entities")
        }
        Memory::DeleteObservations { deletions } => {
            for deletion in deletions {
                if let Some(entity) = graph.entity(&deletion.entity_name) {
                    let stays = |fact: &String| !deletion.observations.contains(fact);
                    entity.observations.retain(stays);
                }
            }
            deleted("Observations")
        }
        Memory::DeleteRelations { relations } => {
            graph.relations.retain(|link| !relations.contains(link));
            deleted("Relations")
        }
        Memory::ReadGraph => return Ok(Structured(graph).into()),
        Memory::OpenNodes { names } => return Ok(graph.select(|it| names.contains(&it.name))),
        Memory::SearchNodes { query } => {
            let query = query.to_lowercase();
            let has = |text: &String| text.to_lowercase().contains(&query);
            return Ok(graph.select(|it| {
                has(&it.name) || has(&it.entity_type) || it.observations.iter().any(has)
            }));
        }
    };
    graph.save(path)?;
    Ok(Structured(result).into())
}

static SERVER: Server = Server::new("memory", "1.0.0").tools(Memory::LIST);

fn main() -> io::Result<()> {
    let path = std::env::var_os("MEMORY_FILE_PATH").unwrap_or("memory.jsonl".into());
    let path = Path::new(&path);
    picomcp_stdio::serve::<Memory>(&SERVER, |tool, reply| reply.send(handle(tool, path)))
}
