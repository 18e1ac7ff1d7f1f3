//! A query as a question about whole families.

use super::Query;

impl Query {
    /// The families with a match, but none with anything that the query rules out. Without that, `-tag:privileged`
    /// would let a privileged message through by way of its untagged attachment.
    pub fn by_family(&self) -> Query {
        Query::Families(Box::new(self.excluding_families()))
    }

    /// This and all the terms. `dedupe:` stays on the outside, where it works.
    pub fn within(self, mut terms: Vec<Query>) -> Query {
        if let Query::Distinct(dedupe, query) = self {
            return Query::Distinct(dedupe, Box::new(query.within(terms)));
        }
        terms.push(self);
        Query::And(terms)
    }

    fn excluding_families(&self) -> Query {
        let each = |parts: &[Query]| parts.iter().map(Query::excluding_families).collect();
        match self {
            Query::And(parts) => Query::And(each(parts)),
            Query::Or(parts) => Query::Or(each(parts)),
            Query::Not(part) => Query::Not(Box::new(part.by_family())),
            Query::Distinct(_, part) => part.excluding_families(),
            _ => self.clone(),
        }
    }
}
