//! The schemas that the user adds: definitions of custom resources, and JSON Schemas for rendered files.

use kjinja_core::source::{Error, ErrorKind, Files, Result, Wildcard, path};
use kjinja_core::yaml;
use kjinja_products::document::{Document, Gaps};
use kjinja_products::json_schema::{self, SchemaFlavor};
use kjinja_products::kubernetes::Definitions;
use kjinja_products::{Complaint, Complaints};

fn usage(message: String) -> Error {
    Error::new(ErrorKind::Usage, message)
}

fn read_documents(file: &str, files: &Files) -> Result<Vec<Document>> {
    let parsed = yaml::parse_documents(&files.read(file)?, &files.budget)?;
    Ok(Document::from_yaml(&parsed.nodes, &Gaps::default()))
}

/// The documents in the named files and folders. Each of those must define something.
pub(super) fn definitions(named: &[String], files: &Files) -> Result<Vec<Document>> {
    let mut all = Vec::new();
    for name in named {
        let root = files.absolute(name);
        files.trust(&root);
        let mut documents = Vec::new();
        if files.is_folder(&root) {
            for file in files.walk(&root)? {
                if matches!(path::extension(&file), Some("yml" | "yaml" | "json")) {
                    documents.extend(read_documents(&file, files)?);
                }
            }
        } else {
            documents = read_documents(&root, files)?;
        }
        if Definitions::default().add(&documents) == 0 {
            return Err(usage(format!("`{name}` holds no CustomResourceDefinition"))
                .help("write one with `kubectl get crd NAME -o yaml`"));
        }
        all.extend(documents);
    }
    Ok(all)
}

struct FileSchema {
    /// As written, and with any leading folders.
    globs: [Wildcard; 2],
    schema: Document,
}

pub(super) struct FileSchemas(Vec<FileSchema>);

impl FileSchemas {
    /// Each of `requested` is `GLOB=FILE`.
    pub fn new(requested: &[String], files: &Files) -> Result<Self> {
        let mut schemas = Vec::new();
        for text in requested {
            let Some((glob, name)) = text.rsplit_once('=') else {
                return Err(usage(format!("`{text}` names no schema")).help("write it as `GLOB=FILE`"));
            };
            let file = files.absolute(name.trim());
            files.trust(&file);
            let schema = read_documents(&file, files)?.into_iter().next();
            let Some(schema) = schema.filter(|schema| schema.root().entries().next().is_some()) else {
                return Err(usage(format!("`{name}` is no JSON Schema")));
            };
            let glob = glob.trim();
            schemas.push(FileSchema { globs: [Wildcard::new(glob), Wildcard::new(&format!("*/{glob}"))], schema });
        }
        Ok(Self(schemas))
    }

    fn matching(&self, dest: &str) -> impl Iterator<Item = &FileSchema> {
        self.0.iter().filter(move |it| it.globs.iter().any(|glob| glob.matches(dest)))
    }

    pub fn cover(&self, dest: &str) -> bool {
        self.matching(dest).next().is_some()
    }

    pub fn complaints(&self, dest: &str, documents: &[Document]) -> Vec<Complaint> {
        let mut complaints = Complaints::new("its schema");
        for given in self.matching(dest) {
            for document in documents {
                json_schema::validate(given.schema.root(), document.root(), SchemaFlavor::Plain, &mut complaints);
            }
        }
        complaints.into_vec()
    }
}
