//! Protobuf frames by hand, so that the stand-in shares no codec with the bot.

use std::collections::HashMap;

#[derive(Default)]
pub struct Frame {
    /// Fields 1 to 4: the two ids, the service and the method.
    pub numbers: Vec<u64>,
    pub headers: HashMap<String, String>,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (field, number) in (1..).zip(&self.numbers) {
            bytes.extend([varint(field << 3), varint(*number)].concat());
        }
        for (key, value) in &self.headers {
            bytes
                .extend(sized(5, &[sized(1, key.as_bytes()), sized(2, value.as_bytes())].concat()));
        }
        [bytes, sized(8, &self.payload)].concat()
    }

    pub fn decode(mut bytes: &[u8]) -> Self {
        let mut frame = Self::default();
        while !bytes.is_empty() {
            match take_field(&mut bytes) {
                (1..=4, number, _) => frame.numbers.push(number),
                (5, _, mut pair) => {
                    let mut text = || String::from_utf8(take_field(&mut pair).2.to_vec()).unwrap();
                    frame.headers.insert(text(), text());
                }
                (8, _, payload) => frame.payload = payload.to_vec(),
                _ => {}
            }
        }
        assert_eq!(frame.numbers.len(), 4, "a required field is missing");
        frame
    }
}

fn varint(number: u64) -> Vec<u8> {
    let low = u8::try_from(number & 0x7f).unwrap();
    if number < 0x80 { vec![low] } else { [vec![low | 0x80], varint(number >> 7)].concat() }
}

fn sized(field: u64, content: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(content.len() as u64), content].concat()
}

fn take_varint(bytes: &mut &[u8]) -> u64 {
    let byte = u64::from(*bytes.split_off_first().unwrap());
    if byte < 0x80 { byte } else { byte & 0x7f | take_varint(bytes) << 7 }
}

/// The field's tag, its number or length, and its content.
fn take_field<'a>(bytes: &mut &'a [u8]) -> (u64, u64, &'a [u8]) {
    let key = take_varint(bytes);
    let number = take_varint(bytes);
    let length = if key & 7 == 2 { usize::try_from(number).unwrap() } else { 0 };
    (key >> 3, number, bytes.split_off(..length).unwrap())
}
