//! The lists of MAPI properties within a TNEF stream (MS-OXTNEF 2.1.3.4).

use crate::formats::binary::{Cursor, array_at};
use crate::formats::charset::from_utf16;
use crate::formats::outlook::mapi::{Key, Type, Value};

pub type List<'a> = Vec<(Key, Value<'a>)>;

/// Appends a counted list of properties. `None` means that it broke off; what came before is kept.
pub fn read_list<'a>(input: &mut Cursor<'a>, list: &mut List<'a>) -> Option<()> {
    for _ in 0..input.u32()? {
        let kind = Type(input.u16()?);
        let key = read_key(input)?;
        list.push((key, read_value(input, kind)?));
    }
    Some(())
}

fn read_key(input: &mut Cursor) -> Option<Key> {
    let id = input.u16()?;
    if id < 0x8000 {
        return Some(Key::Id(id));
    }
    let set = array_at(input.take(16)?, 0)?;
    Some(match input.u32()? {
        0 => Key::Number(set, input.u32()?),
        _ => Key::Name(set, from_utf16(Type::UNICODE.unterminated(counted(input)?)).into()),
    })
}

fn read_value<'a>(input: &mut Cursor<'a>, kind: Type) -> Option<Value<'a>> {
    let single = kind.single();
    if let Some(width) = single.width().or((single == Type::GUID).then_some(16)) {
        if kind == single {
            let bytes = padded(input, width)?;
            return Some(if single == Type::GUID { Value::bytes(kind, bytes) } else { Value::fixed(kind, bytes) });
        }
        let values = (0..input.u32()?).map(|_| padded(input, width)).collect::<Option<Vec<_>>>()?;
        return Some(Value::bytes(kind, values.concat()));
    }
    // Even a single value of these types has a count before it.
    let values = (0..input.u32()?).map(|_| counted(input).map(|bytes| kind.unterminated(bytes)));
    let values = values.collect::<Option<Vec<_>>>()?;
    Some(if kind.is_list() {
        Value::list(single, values.into_iter().map(<[u8]>::to_vec).collect())
    } else {
        Value::bytes(if kind.is_known() { kind } else { Type::BINARY }, values.first().copied().unwrap_or_default())
    })
}

fn counted<'a>(input: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let length = input.u32()?;
    padded(input, length as usize)
}

/// Some writers leave out the padding after the last value.
fn padded<'a>(input: &mut Cursor<'a>, length: usize) -> Option<&'a [u8]> {
    let bytes = input.take(length)?;
    input.take((length.next_multiple_of(4) - length).min(input.0.len()))?;
    Some(bytes)
}
