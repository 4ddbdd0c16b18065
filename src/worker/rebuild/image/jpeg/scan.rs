//! Finding where the codes of a JPEG scan end. Decoders skip whatever follows them, up to the next
//! marker, so anything can be put there.

use anyhow::{Context, Result, bail, ensure};

use super::super::pixels::Budget;
use super::{Removed, report, take, take_array};
use crate::skill::Carrier;

const LAST_COEFFICIENT: u32 = 63;
const MAX_SCANS: usize = 100;

pub struct Frame {
    progressive: bool,
    size: [usize; 2],
    components: Vec<Component>,
    scans: usize,
}

struct Component {
    id: u8,
    /// Blocks across and down in one interleaved unit.
    sampling: [usize; 2],
    quantiser: u8,
    /// For each block, the coefficients that earlier progressive scans have set.
    set: Vec<u64>,
}

impl Frame {
    pub fn new(progressive: bool, mut header: &[u8]) -> Result<Self> {
        take(&mut header, 1)?;
        let height = u16::from_be_bytes(take_array(&mut header)?);
        let width = u16::from_be_bytes(take_array(&mut header)?);
        let [count] = take_array(&mut header)?;
        ensure!(count <= 4 && header.len() == 3 * usize::from(count), "its header is malformed");
        Budget::default().admit(width.into(), height.into(), count.into())?;
        let components = header.chunks_exact(3).map(|fields| {
            let sampling = [fields[1] >> 4, fields[1] & 0x0f].map(usize::from);
            ensure!(sampling.iter().all(|n| (1..=4).contains(n)), "its sampling is malformed");
            Ok(Component { id: fields[0], sampling, quantiser: fields[2], set: vec![] })
        });
        let components = components.collect::<Result<_>>()?;
        Ok(Self { progressive, size: [width, height].map(usize::from), components, scans: 0 })
    }

    pub fn quantisers(&self) -> impl Iterator<Item = u8> {
        self.components.iter().map(|component| component.quantiser)
    }

    /// The codes and restart markers of one scan. `table` gives a Huffman table by its number.
    pub fn codes(
        &mut self,
        (mut header, mut coded): (&[u8], &[u8]),
        restart_interval: usize,
        mut table: impl FnMut(u8) -> Option<Vec<u8>>,
        removed: Removed,
    ) -> Result<Vec<u8>> {
        self.scans += 1;
        ensure!(self.scans <= MAX_SCANS, "it has over {MAX_SCANS} scans");
        let [count] = take_array(&mut header)?;
        let selectors = take(&mut header, 2 * usize::from(count))?;
        let (&[first, last, precision], 1..=4) = (header, count) else {
            bail!("a scan header is malformed")
        };
        let band =
            if self.progressive { (first.into(), last.into()) } else { (0, LAST_COEFFICIENT) };
        ensure!(band.1 <= LAST_COEFFICIENT, "a scan header is malformed");
        let refines = self.progressive && precision >> 4 != 0;

        let mut parts = vec![];
        for selector in selectors.chunks_exact(2) {
            let index = self.components.iter().position(|each| each.id == selector[0]);
            let mut needed = |is_needed: bool, number| match is_needed {
                true => table(number).context("a Huffman table is missing"),
                false => Ok(vec![]),
            };
            let dc = needed(band.0 == 0 && !refines, selector[1] >> 4)?;
            let ac = needed(band.1 > 0, 0x10 | (selector[1] & 0x0f))?;
            parts.push((index.context("a scan names no component")?, dc, ac));
        }
        let units =
            self.units(if count == 1 { self.components[parts[0].0].sampling } else { [1, 1] });
        let interval = if restart_interval == 0 { units.max(1) } else { restart_interval };

        let mut output = vec![];
        for start in (0..units).step_by(interval) {
            let mut reader = Reader { rest: coded, byte: 0, bits_left: 0, empty_blocks: 0 };
            for unit in start..units.min(start + interval) {
                for (index, dc, ac) in &parts {
                    let Component { sampling: [across, down], set, .. } =
                        &mut self.components[*index];
                    if band.0 > 0 {
                        set.resize(units, 0);
                        reader.band(ac, band, refines, &mut set[unit])?;
                        continue;
                    }
                    for _ in 0..if count == 1 { 1 } else { *across * *down } {
                        let length = if refines { 1 } else { reader.symbol(dc)? };
                        reader.bits(length)?;
                        reader.band(ac, (1, band.1), false, &mut 0)?;
                    }
                }
            }
            output.extend(&coded[..coded.len() - reader.rest.len()]);
            coded = reader.rest;
            if start + interval < units {
                let at = coded.windows(2).position(|pair| matches!(pair, [0xff, 0xd0..=0xd7]));
                let skipped = take(&mut coded, at.context("a restart marker is missing")?)?;
                report(removed, Carrier::TrailingBytes, skipped);
                output.extend(take(&mut coded, 2)?);
            }
        }
        report(removed, Carrier::TrailingBytes, coded);
        Ok(output)
    }

    /// How many blocks cover the picture at this sampling.
    fn units(&self, sampling: [usize; 2]) -> usize {
        let along = |axis: usize| {
            let finest = self.components.iter().map(|each| each.sampling[axis]).max().unwrap_or(1);
            (self.size[axis] * sampling[axis]).div_ceil(8 * finest)
        };
        along(0) * along(1)
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    byte: u8,
    bits_left: u8,
    /// Blocks, this one included, in which the band has no more new coefficients.
    empty_blocks: u32,
}

impl Reader<'_> {
    fn bits(&mut self, count: u32) -> Result<u32> {
        let mut value = 0;
        for _ in 0..count {
            if self.bits_left == 0 {
                (self.byte, self.rest) = match self.rest {
                    [0xff, 0, rest @ ..] => (0xff, rest),
                    [byte @ 0..=0xfe, rest @ ..] => (*byte, rest),
                    _ => bail!("a scan is cut short"),
                };
                self.bits_left = 8;
            }
            self.bits_left -= 1;
            value = value << 1 | u32::from(self.byte >> self.bits_left & 1);
        }
        Ok(value)
    }

    /// A table is the number of codes of each length from 1 to 16, then their symbols in order.
    fn symbol(&mut self, table: &[u8]) -> Result<u32> {
        let mut rank = 0;
        let mut start = 16;
        for count in table.iter().take(16).map(|&count| usize::from(count)) {
            rank = 2 * rank + self.bits(1)? as usize;
            if rank < count {
                return Ok(table[start + rank].into());
            }
            (rank, start) = (rank - count, start + count);
        }
        bail!("a scan has an unknown code")
    }

    /// Passes over the AC coefficients `at..=last` of one block.
    fn band(
        &mut self,
        table: &[u8],
        (mut at, last): (u32, u32),
        refines: bool,
        set: &mut u64,
    ) -> Result<()> {
        while at <= last && self.empty_blocks == 0 {
            let symbol = self.symbol(table)?;
            let mut zeros = symbol >> 4;
            let length = symbol & 0x0f;
            if length == 0 && zeros < 15 {
                self.empty_blocks = (1 << zeros) + self.bits(zeros)?;
                break;
            }
            self.bits(length)?;
            // When refining, a coefficient that is already set takes one bit and is not a zero.
            while at <= last {
                if refines && *set >> at & 1 == 1 {
                    self.bits(1)?;
                } else if zeros == 0 {
                    *set |= u64::from(length > 0) << at;
                    break;
                } else {
                    zeros -= 1;
                }
                at += 1;
            }
            at += 1;
        }
        if self.empty_blocks > 0 {
            self.empty_blocks -= 1;
            if refines && at <= last {
                self.bits(
                    (*set << (LAST_COEFFICIENT - last) >> (LAST_COEFFICIENT - last + at))
                        .count_ones(),
                )?;
            }
        }
        Ok(())
    }
}
