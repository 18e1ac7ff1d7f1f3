//! The model's types as column values.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Error, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::packed::unpack_fields;
use crate::model::{Cause, Control, Digest, Fields, JobState, Kind, RunState, Standing, Time, WellKnown};

macro_rules! stored_by_name {
    ($($type:ty),*) => {$(
        impl ToSql for $type {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                <&str>::from(self).to_sql(column)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Cause, Control, JobState, Kind, RunState, Standing, WellKnown);

impl ToSql for Digest {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(column)
    }
}

impl FromSql for Digest {
    fn column_result(value: ValueRef) -> FromSqlResult<Digest> {
        FromSql::column_result(value).map(Digest)
    }
}

impl ToSql for Time {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.unix().to_sql(column)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef) -> FromSqlResult<Time> {
        let seconds = value.as_i64()?;
        Time::from_unix(seconds).ok_or(FromSqlError::OutOfRange(seconds))
    }
}

impl FromSql for Fields {
    fn column_result(value: ValueRef) -> FromSqlResult<Fields> {
        unpack_fields(value.as_blob()?).map_err(|error| FromSqlError::Other(error.into()))
    }
}

/// A value kept as JSON text. NULL reads as the default.
pub struct Json<T>(pub T);

/// For lists that are mostly empty, and then are NULL.
pub fn json_list<T>(list: &[T]) -> Option<Json<&[T]>> {
    (!list.is_empty()).then_some(Json(list))
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0).map_err(|error| Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned + Default> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Json<T>> {
        let parsed = value.as_str_or_null()?.map(serde_json::from_str).transpose().map_err(FromSqlError::other)?;
        Ok(Json(parsed.unwrap_or_default()))
    }
}
