//! Python's `random.Random` with a seed: the Mersenne Twister, and Python's ways of seeding and drawing from it.

use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::Value;
use num_bigint::BigUint;
use sha2::{Digest, Sha512};

const WORDS: usize = 624;

pub(super) struct Generator {
    state: [u32; WORDS],
    position: usize,
}

/// Python's `hash` of a float: its value modulo 2^61 - 1.
fn float_hash(number: f64) -> u64 {
    const MODULUS: u64 = (1 << 61) - 1;
    let (mantissa, exponent, sign) = num_traits::Float::integer_decode(number);
    let hash = ((u128::from(mantissa) << exponent.rem_euclid(61)) % u128::from(MODULUS)) as i64 * i64::from(sign);
    (if hash == -1 { -2 } else { hash }) as u64
}

impl Generator {
    pub fn new(seed: &Value) -> Result<Self> {
        let of_bytes = |bytes: &[u8]| BigUint::from_bytes_be(&[bytes, &Sha512::digest(bytes)].concat());
        let number = match seed {
            Value::Bool(flag) => BigUint::from(*flag),
            Value::Int(number) => number.unsigned_abs().into(),
            Value::Big(number) => number.magnitude().clone(),
            Value::Float(number) => float_hash(*number).into(),
            Value::Str(text) => of_bytes(text.as_bytes()),
            Value::Bytes(bytes) => of_bytes(bytes),
            _ => {
                let message = format!("a seed is a number or a string, not {}", seed.describe());
                return Err(Error::new(ErrorKind::Type, message).about(seed));
            }
        };
        let key = number.to_u32_digits();
        Ok(Self::from_key(if key.is_empty() { &[0] } else { &key }))
    }

    fn from_key(key: &[u32]) -> Self {
        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        let mut places = (1..WORDS).cycle();
        let mut stir = |factor: u32, addend: &dyn Fn(u32) -> u32| {
            let at = places.next().unwrap_or(1);
            state[at] = (state[at] ^ spread(state[at - 1], factor)).wrapping_add(addend(at as u32));
            if at == WORDS - 1 {
                state[0] = state[at];
            }
        };
        for (word, index) in key.iter().zip(0..).cycle().take(WORDS.max(key.len())) {
            stir(1_664_525, &|_| word.wrapping_add(index));
        }
        (1..WORDS).for_each(|_| stir(1_566_083_941, &u32::wrapping_neg));
        state[0] = 1 << 31;
        Self { state, position: 0 }
    }

    fn word(&mut self) -> u32 {
        let (at, next) = (self.position, (self.position + 1) % WORDS);
        let joined = (self.state[at] & 1 << 31) | (self.state[next] & !(1 << 31));
        let mut word = self.state[(at + 397) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        (self.state[at], self.position) = (word, next);
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    /// A number from 0 up to `count`, which is positive and is left out.
    pub fn below(&mut self, count: &BigUint) -> BigUint {
        let bits = count.bits();
        loop {
            let words = (0..bits).step_by(32).map(|drawn| self.word() >> 32_u64.saturating_sub(bits - drawn));
            let number = BigUint::new(words.collect());
            if number < *count || bits == 0 {
                return number;
            }
        }
    }

    pub fn index_below(&mut self, count: usize) -> usize {
        self.below(&count.into()).try_into().unwrap_or(0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index_below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_of_seed_draws_what_python_draws() {
        for (seed, expected) in [(1.5.into(), 70), ((-7).into(), 41), (true.into(), 17), (Value::from(""), 58)] {
            assert_eq!(Generator::new(&seed).unwrap().index_below(100), expected, "{seed:?}");
        }
    }
}
