//! The Rust types that a block's fields are declared with. A type gives a row its shape and optionality.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::time::Duration;

use super::{Kind, Mode, Object, Row, Table, Value};

/// An HCL block. Implement it with `#[derive(Block)]`.
pub trait Block {
    fn table() -> Table;
}

/// The type of a field. Bare types are required; `Option` and collections are optional.
pub trait Field {
    /// What [`Object::get`] returns for the field.
    type Read<'a>;

    fn kind() -> Kind;
    fn read(value: &Value) -> Option<Self::Read<'_>>;
    /// Adds the options that come with the type.
    fn describe(_row: &mut Row) {}
}

/// A kind of string that brings its own check, equivalence or sensitivity.
pub trait Text {
    fn describe(row: &mut Row);
}

/// A `set(T)` attribute, or blocks whose order means nothing.
pub struct Set<T>(PhantomData<T>);

/// A `map(T)` attribute.
pub struct Map<T>(PhantomData<T>);

/// A string that is hidden in plans, logs and diagnostics.
pub struct Secret;

/// An address range such as `10.0.0.0/16`.
pub struct Cidr;

/// A length of time in Go's notation, such as `1h30m`.
pub struct GoDuration;

impl Text for String {
    fn describe(_row: &mut Row) {}
}

impl Text for Secret {
    fn describe(row: &mut Row) {
        row.sensitive();
    }
}

impl Text for Cidr {
    fn describe(row: &mut Row) {
        row.valid(|text| text.parse::<ipnet::IpNet>().is_ok(), "an address range such as 10.0.0.0/16");
    }
}

impl Text for GoDuration {
    fn describe(row: &mut Row) {
        row.valid(|text| Self::parse(text).is_some(), "a duration such as 45m or 1h30m");
    }
}

impl GoDuration {
    /// No library reads exactly what Go does: `0`, `1.5h30m` and `30m1h` are valid, `1 hour` is not.
    pub fn parse(text: &str) -> Option<Duration> {
        const UNITS: [(&str, f64); 7] =
            [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let mut rest = Some(text).filter(|text| !text.is_empty())?;
        let mut seconds = 0.0;
        while !rest.is_empty() && text != "0" {
            let (number, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
            let (unit, scale) = UNITS.iter().find(|(unit, _)| after.starts_with(unit))?;
            seconds += number.parse::<f64>().ok()? * scale;
            rest = &after[unit.len()..];
        }
        Duration::try_from_secs_f64(seconds).ok()
    }
}

/// Makes types that implement [`Text`] usable as fields.
#[macro_export]
macro_rules! text_fields {
    ($($text:ty),+) => {
        $(impl $crate::schema::Field for $text {
            type Read<'a> = &'a str;

            fn kind() -> $crate::schema::Kind {
                $crate::schema::Kind::String
            }

            fn read(value: &$crate::schema::Value) -> Option<&str> {
                value.as_str()
            }

            fn describe(row: &mut $crate::schema::Row) {
                <Self as $crate::schema::Text>::describe(row);
            }
        })+
    };
}

text_fields!(String, Secret, Cidr, GoDuration);

macro_rules! scalar_fields {
    ($($scalar:ty: $kind:ident, $read:ident;)+) => {
        $(impl Field for $scalar {
            type Read<'a> = Self;

            fn kind() -> Kind {
                Kind::$kind
            }

            fn read(value: &Value) -> Option<Self> {
                value.$read()
            }
        })+
    };
}

scalar_fields! {
    bool: Bool, as_bool;
    i64: Integer, as_i64;
    f64: Number, as_f64;
}

impl<B: Block> Field for B {
    type Read<'a> = &'a Object;

    fn kind() -> Kind {
        let mut table = B::table();
        // Rows are large and most blocks have few, so the spare room would be a third of a resource's table.
        table.all_rows.shrink_to_fit();
        Kind::Object(Box::new(table))
    }

    fn read(value: &Value) -> Option<&Object> {
        value.as_object()
    }
}

macro_rules! optional_fields {
    ($($wrapper:ident: $read:ty, $kind:expr, $reader:expr;)+) => {
        $(impl<T: Field> Field for $wrapper<T> {
            type Read<'a> = $read;

            fn kind() -> Kind {
                $kind
            }

            fn read(value: &Value) -> Option<Self::Read<'_>> {
                $reader(value)
            }

            fn describe(row: &mut Row) {
                T::describe(row);
                row.mode = Mode::Optional;
            }
        })+
    };
}

optional_fields! {
    Option: T::Read<'a>, T::kind(), T::read;
    Vec: Vec<T::Read<'a>>, Kind::List(Box::new(T::kind())), read_items::<T>;
    Set: Vec<T::Read<'a>>, Kind::Set(Box::new(T::kind())), read_items::<T>;
    Map: BTreeMap<&'a str, T::Read<'a>>, Kind::Map(Box::new(T::kind())), read_entries::<T>;
}

fn read_items<T: Field>(value: &Value) -> Option<Vec<T::Read<'_>>> {
    let Value::List(items) = value else { return None };
    items.iter().filter(|item| !item.is_null()).map(T::read).collect()
}

fn read_entries<T: Field>(value: &Value) -> Option<BTreeMap<&str, T::Read<'_>>> {
    let Value::Map(entries) = value else { return None };
    let present = entries.iter().filter(|(_, item)| !item.is_null());
    present.map(|(key, item)| Some((key.as_str(), T::read(item)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_follow_go() {
        let seconds = |text| GoDuration::parse(text).map(|duration| duration.as_secs_f64());
        assert_eq!(["0", "1.5h30m", "30m1h", "500ms"].map(seconds), [0.0, 7200.0, 5400.0, 0.5].map(Some));
        assert_eq!(["", "10", "1 hour", "PT1H", "h", "-1s"].map(seconds), [None; 6]);
    }
}
