//! The usual ways to find the first player's lead, written as a careful textbook would.

/// The n-by-n double loop.
pub fn textbook(numbers: &[i64]) -> i64 {
    let n = numbers.len();
    let mut lead = vec![vec![0; n]; n];
    for i in (0..n).rev() {
        lead[i][i] = numbers[i];
        for j in i + 1..n {
            lead[i][j] = (numbers[i] - lead[i + 1][j]).max(numbers[j] - lead[i][j - 1]);
        }
    }
    lead[0][n - 1]
}

/// The same loop, keeping only one row of the table.
pub fn one_array(numbers: &[i64]) -> i64 {
    let n = numbers.len();
    let mut lead = numbers.to_vec();
    for i in (0..n).rev() {
        for j in i + 1..n {
            lead[j] = (numbers[i] - lead[j]).max(numbers[j] - lead[j - 1]);
        }
    }
    lead[n - 1]
}

/// Fuses peaks in one pass with a stack, then takes the larger end of what is left.
pub fn stack_loop(numbers: &[i64]) -> i64 {
    let mut stack = Vec::with_capacity(numbers.len());
    for &(mut y) in numbers {
        while let [.., x, m] = stack[..]
            && x <= m
            && m >= y
        {
            y += x - m;
            stack.truncate(stack.len() - 2);
        }
        stack.push(y);
    }
    let (mut left, mut right) = (0, stack.len());
    let (mut lead, mut sign) = (0, 1);
    while left < right {
        if stack[left] >= stack[right - 1] {
            lead += sign * stack[left];
            left += 1;
        } else {
            lead += sign * stack[right - 1];
            right -= 1;
        }
        sign = -sign;
    }
    lead
}
